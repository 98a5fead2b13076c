load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "demo",
    srcs = [
        "demo.cc",
        "wordnet.cc",
        "wordnet.h",
    ],
    hdrs = ["demo.h"],
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        "//models/export",
        "//ps/base",
        "//tools/launch:local_job",
        "//tools/launch:scratch_folder",
        "//tools/launch:supervisor",
    ],
)
