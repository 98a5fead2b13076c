load("//:rules.bzl", "rowhouse_binary")

rowhouse_binary(
    name = "rowhouse",
    visibility = ["//visibility:public"],
    deps = ["//tools/cli:main"],
)

filegroup(
    name = "manual",
    srcs = glob(["*.md"]) + glob(["docs/**"], allow_empty = False) + ["//examples:sources"],
    visibility = ["//tools/package:__pkg__"],
)

genrule(
    name = "deb",
    srcs = ["//tools/package:deb"],
    outs = ["rowhouse.deb"],
    cmd = "cp $< $@",
    visibility = ["//tests/package:__pkg__"],
)
