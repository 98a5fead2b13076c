load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "threads",
    srcs = [
        "race.cc",
        "split_model.cc",
    ],
    hdrs = [
        "race.h",
        "split_model.h",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//models:model",
        "//ps/base",
        "//ps/table",
        "//ps/table:vector_math",
        "//worker:trainer",
        "//worker/data:training_rows",
        "//worker/store",
    ],
)
