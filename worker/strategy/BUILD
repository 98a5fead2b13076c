load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "strategy",
    srcs = [
        "async.h",
        "choice.cc",
        "geo.h",
        "replica.cc",
        "ssp.h",
        "sync.h",
    ],
    hdrs = [
        "choice.h",
        "fedavg.h",
        "replica.h",
        "strategy.h",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//worker:__subpackages__",
    ],
    deps = [
        "//ps/base",
        "//ps/table:spec",
        "//ps/table:vector_math",
        "//worker/store",
    ],
)
