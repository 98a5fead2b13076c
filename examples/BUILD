load("//:rules.bzl", "rowhouse_binary", "rowhouse_library")

# For the package's copy of the manual, which links to them.
filegroup(
    name = "sources",
    srcs = glob(["*.cc", "*.h", "*.yaml"]),
    visibility = ["//:__pkg__"],
)

rowhouse_binary(
    name = "factorization_machine",
    srcs = ["factorization_machine.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = ["//ps/client"],
)

rowhouse_library(
    name = "linear_tagger",
    hdrs = ["linear_tagger.h"],
    visibility = ["//:__subpackages__"],
    deps = ["//models:model"],
)

rowhouse_binary(
    name = "train_linear_tagger",
    srcs = ["train_linear_tagger.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = [
        ":linear_tagger",
        "//ps/base",
        "//worker:trainer",
        "//worker/data",
        "//worker/store",
    ],
)
