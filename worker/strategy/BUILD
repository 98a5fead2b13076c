load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "strategy",
    hdrs = [
        "strategy.h",
        "sync.h",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//worker:__subpackages__",
    ],
    deps = ["//worker/store"],
)
