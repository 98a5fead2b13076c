load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [
        ":commands",
        ":program",
    ],
)

rowhouse_library(
    name = "commands",
    srcs = ["commands.cc"],
    visibility = ["//tools/package:__pkg__"],
    deps = [
        ":bench_command",
        ":command",
        ":demo_command",
        ":export_command",
        ":infer_command",
        ":inspect_command",
        ":job_command",
        ":keygen_command",
        ":launch_command",
        ":partition_command",
        ":predict_command",
        ":prepare_command",
        ":redeal_command",
        ":serve_command",
        ":simulate_command",
        ":train_command",
    ],
)

rowhouse_library(
    name = "version",
    hdrs = ["version.h"],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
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
    visibility = [
        "//tests/tools:__subpackages__",
        "//tools/package:__pkg__",
    ],
    deps = [
        "//ps/base",
        "//ps/base:settings",
        "//third_party:gflags",
        "//third_party:glog",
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
    visibility = [
        "//tests/tools:__subpackages__",
        "//tools/package:__pkg__",
    ],
    deps = [
        ":command",
        ":version",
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
    name = "partition_flags",
    srcs = ["partition_flags.cc"],
    hdrs = ["partition_flags.h"],
    deps = [
        ":command",
        "//third_party:glog",
        "//worker/data:partition",
    ],
)

rowhouse_library(
    name = "partition_command",
    srcs = ["partition_command.cc"],
    deps = [
        ":cluster_flags",
        ":command",
        ":partition_flags",
        ":text_flags",
        "//ps/base",
        "//third_party:glog",
        "//tools/report:label_picture",
        "//worker/data:numbers",
        "//worker/data:partition_files",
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
        "//models/export:evaluation_report",
        "//models/export:saved_net",
        "//ps/base",
        "//worker/data:dataset",
        "//worker/data:input_files",
        "//worker/data:numbers",
    ],
)

rowhouse_library(
    name = "predict_command",
    srcs = [
        "number_lines.cc",
        "number_lines.h",
        "predict_command.cc",
    ],
    deps = [
        ":command",
        ":text_flags",
        "//models/export",
        "//models/export:format",
        "//models/export:saved_net",
        "//models/nn:architecture",
        "//models/text",
        "//ps/base",
        "//worker/data:input_files",
        "//worker/data:line_reader",
        "//worker/data:numbers",
        "//worker/data:untagged_reader",
    ],
)

rowhouse_library(
    name = "cluster_flags",
    srcs = [
        "cluster_flags.cc",
        "snapshot_flags.cc",
    ],
    hdrs = [
        "cluster_flags.h",
        "snapshot_flags.h",
    ],
    deps = [
        ":command",
        "//ps/client:session",
        "//ps/server:shard",
        "//ps/wire:keys",
        "//third_party:glog",
        "//tools/launch:convention",
        "//tools/metrics:endpoint",
    ],
)

rowhouse_library(
    name = "train_flags",
    srcs = [
        "federation_flags.cc",
        "federation_flags.h",
        "strategy_flags.cc",
        "train_flags.cc",
    ],
    hdrs = [
        "strategy_flags.h",
        "train_flags.h",
    ],
    deps = [
        ":cluster_flags",
        ":command",
        ":partition_flags",
        ":text_flags",
        "//models/export:format",
        "//ps/server:shard",
        "//third_party:glog",
        "//tools/train",
    ],
)

rowhouse_library(
    name = "simulation",
    srcs = ["simulation.cc"],
    hdrs = ["simulation.h"],
    deps = [
        ":train_flags",
        "//tools/train:simulate",
    ],
)

rowhouse_library(
    name = "simulate_command",
    srcs = ["simulate_command.cc"],
    deps = [
        ":simulation",
        "//third_party:json",
        "//tools/report",
    ],
)

rowhouse_library(
    name = "train_command",
    srcs = [
        "role_request.cc",
        "role_request.h",
        "rank.cc",
        "rank.h",
        "train_command.cc",
    ],
    deps = [
        ":job_flags",
        ":shared_data",
        ":simulation",
        ":train_flags",
        "//ps/server:serve",
        "//ps/wire:zmq_transport",
        "//tools/engine",
        "//tools/engine:environment",
        "//tools/launch:port",
        "//tools/launch:supervisor",
        "//tools/metrics:monitor",
        "//tools/train",
        "//tools/train:federated",
    ],
)

rowhouse_library(
    name = "shared_data",
    srcs = ["shared_data.cc"],
    hdrs = ["shared_data.h"],
    deps = [
        ":command",
        "//tools/train",
        "//worker/data:input_files",
    ],
)

rowhouse_library(
    name = "launch_command",
    srcs = ["launch_command.cc"],
    deps = [
        ":command",
        ":shared_data",
        ":train_flags",
        "//third_party:glog",
        "//tools/launch:local_job",
        "//worker/data:dataset",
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

rowhouse_library(
    name = "serve_command",
    srcs = ["serve_command.cc"],
    deps = [
        ":cluster_flags",
        ":command",
        "//ps/server:serve",
        "//ps/wire:zmq_transport",
        "//third_party:glog",
        "//tools/metrics:monitor",
    ],
)

rowhouse_library(
    name = "job_flags",
    srcs = ["job_flags.cc"],
    hdrs = ["job_flags.h"],
    deps = [
        ":train_flags",
        "//tools/job",
    ],
)

rowhouse_library(
    name = "job_command",
    srcs = [
        "job_command.cc",
        "submission_flags.cc",
        "submission_flags.h",
    ],
    deps = [
        ":job_flags",
        ":shared_data",
        ":version",
        "//ps/plan",
        "//third_party:glog",
        "//tools/job",
        "//tools/job:submission",
        "//tools/launch:supervisor",
    ],
)

rowhouse_library(
    name = "keygen_command",
    srcs = ["keygen_command.cc"],
    deps = [
        ":cluster_flags",
        ":command",
        "//ps/wire:keys",
    ],
)

rowhouse_library(
    name = "bench_command",
    srcs = ["bench_command.cc"],
    deps = [
        ":cluster_flags",
        ":command",
        "//ps/table",
        "//ps/table:checks",
        "//tools/bench:server_bench",
        "//tools/bench:snapshot_bench",
    ],
)

rowhouse_library(
    name = "snapshot_input",
    srcs = ["snapshot_input.cc"],
    hdrs = ["snapshot_input.h"],
    deps = [
        ":command",
        "//ps/snapshot:gathered",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "redeal_command",
    srcs = ["redeal_command.cc"],
    deps = [
        ":snapshot_input",
        "//worker/federated:provenance",
    ],
)

rowhouse_library(
    name = "export_command",
    srcs = ["export_command.cc"],
    deps = [
        ":snapshot_input",
        "//models/export",
        "//models/export:onnx",
        "//models/export:saved_net",
        "//models/export:vec",
        "//tools/export:snapshot_model",
    ],
)

rowhouse_library(
    name = "inspect_command",
    srcs = ["inspect_command.cc"],
    deps = [
        ":cluster_flags",
        ":command",
        "//tools/inspect",
    ],
)
