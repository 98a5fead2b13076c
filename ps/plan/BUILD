load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "plan",
    srcs = ["plan.cc"],
    hdrs = ["plan.h"],
    visibility = [
        "//ps:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//worker/strategy:__pkg__",
    ],
    deps = ["//ps/table"],
)
