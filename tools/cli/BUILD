load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        ":command",
        ":demo_command",
        ":infer_command",
        ":launch_command",
        ":predict_command",
        ":prepare_command",
        ":program",
        ":train_command",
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
        "//ps/base:pages",
        "//third_party:glog",
        "//tools/launch:convention",
    ],
)

rowhouse_library(
    name = "text_flags",
    srcs = ["text_flags.cc"],
    hdrs = ["text_flags.h"],
    deps = [
        ":command",
        "//models/text",
        "//worker/data:dataset",
    ],
)

rowhouse_library(
    name = "prepare_command",
    srcs = ["prepare_command.cc"],
    deps = [
        ":command",
        ":text_flags",
        "//third_party:fmt",
        "//worker/data:prepare",
    ],
)

rowhouse_library(
    name = "infer_command",
    srcs = ["infer_command.cc"],
    deps = [
        ":command",
        ":text_flags",
        "//models/export",
        "//ps/base",
        "//worker/data:dataset",
    ],
)

rowhouse_library(
    name = "predict_command",
    srcs = ["predict_command.cc"],
    deps = [
        ":command",
        "//models/export",
        "//models/export:format",
        "//ps/base",
        "//worker/data:line_reader",
    ],
)

rowhouse_library(
    name = "train_flags",
    srcs = [
        "cluster_flags.cc",
        "train_flags.cc",
    ],
    hdrs = [
        "cluster_flags.h",
        "train_flags.h",
    ],
    deps = [
        ":command",
        ":text_flags",
        "//ps/server:shard",
        "//third_party:glog",
        "//tools/train",
    ],
)

rowhouse_library(
    name = "train_command",
    srcs = ["train_command.cc"],
    deps = [
        ":train_flags",
        "//ps/server:serve",
        "//ps/wire:zmq_transport",
        "//tools/train",
    ],
)

rowhouse_library(
    name = "launch_command",
    srcs = ["launch_command.cc"],
    deps = [
        ":command",
        ":train_flags",
        "//tools/launch:local_job",
    ],
)

rowhouse_library(
    name = "demo_command",
    srcs = ["demo_command.cc"],
    deps = [
        ":command",
        "//tools/demo",
    ],
)
