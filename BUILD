load("//:rules.bzl", "rowhouse_binary")

rowhouse_binary(
    name = "rowhouse",
    visibility = ["//visibility:public"],
    deps = ["//tools/cli:main"],
)
