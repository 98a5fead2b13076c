load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        ":command",
        ":program",
    ],
)

# What every command builds on.
rowhouse_library(
    name = "command",
    srcs = [
        "flags.cc",
        "shared_flags.cc",
    ],
    hdrs = [
        "command.h",
        "commands.h",
        "flags.h",
        "shared_flags.h",
    ],
    visibility = ["//tests/tools:__subpackages__"],
    deps = [
        "//ps/base",
        "//third_party:gflags",
    ],
)

rowhouse_library(
    name = "program",
    srcs = [
        "arguments.cc",
        "help.cc",
        "program.cc",
    ],
    hdrs = [
        "arguments.h",
        "help.h",
        "program.h",
    ],
    visibility = ["//tests/tools:__subpackages__"],
    deps = [
        ":command",
        "//ps/base",
        "//third_party:glog",
        "//tools/launch:convention",
    ],
)
