load("//:rules.bzl", "rowhouse_binary")
load("//tools/package:deb.bzl", "debian_package")

rowhouse_binary(
    name = "rowhouse",
    visibility = ["//visibility:public"],
    deps = ["//tools/cli:main"],
)

# bazel-bin/rowhouse.deb
debian_package(
    name = "deb",
    binary = ":rowhouse",
    library = [
        "//models:model",
        "//models/export:tagger",
        "//ps/client",
        "//ps/embedded",
    ],
    manual = glob(["*.md"]) + glob(["docs/**"], allow_empty = False) + ["//examples:sources"],
    visibility = ["//tests/package:__pkg__"],
)
