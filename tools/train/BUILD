load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//tools:__subpackages__"])

rowhouse_library(
    name = "options",
    hdrs = ["options.h"],
    deps = [
        "//models/nn:config",
        "//models/tagspace",
        "//ps/base:settings",
        "//ps/client:session",
        "//worker:trainer",
        "//worker/data:dataset",
        "//worker/data:numbers",
        "//worker/data:partition",
        "//worker/federated:scheduler_messages",
        "//worker/federated:private_run",
    ],
)

rowhouse_library(
    name = "train",
    srcs = [
        "augmentation.cc",
        "auto_preset.cc",
        "baseline.cc",
        "baseline.h",
        "benchmark_log.cc",
        "data_source.cc",
        "devices.cc",
        "outputs.cc",
        "progress_bar.cc",
        "recorder.cc",
        "run_reader.cc",
        "run_trainer.cc",
        "subject.cc",
        "summary.cc",
        "supply.cc",
        "team_member.cc",
        "trial.cc",
        "trial.h",
    ],
    hdrs = [
        "augmentation.h",
        "auto_preset.h",
        "benchmark_log.h",
        "data_source.h",
        "devices.h",
        "outputs.h",
        "progress_bar.h",
        "recorder.h",
        "run_reader.h",
        "run_trainer.h",
        "subject.h",
        "summary.h",
        "supply.h",
        "team_member.h",
    ],
    deps = [
        ":options",
        "//models:shortcuts",
        "//models/export",
        "//models/export:saved_net",
        "//models/export:tag_name",
        "//models/tagspace/cuda",
        "//ps/snapshot:format",
        "//ps/wire:zmq_transport",
        "//third_party:glog",
        "//third_party:json",
        "//tools/launch:scratch_folder",
        "//tools/metrics:monitor",
        "//worker:save_model",
        "//worker/data:input_files",
        "//worker/data:shape",
        "//worker/federated:provenance",
        "//worker/federated:whole_model",
        "//worker/reader",
        "//worker/driver:socket_driver",
        "//worker/store",
        "//worker/threads",
    ],
)

rowhouse_library(
    name = "federated",
    srcs = [
        "round_recorder.cc",
        "run_federated.cc",
    ],
    hdrs = [
        "round_recorder.h",
        "run_federated.h",
    ],
    deps = [
        ":train",
        "//ps/wire:zmq_transport",
        "//tools/metrics:monitor",
        "//worker/federated:participant",
        "//worker/federated:scheduler",
    ],
)

rowhouse_library(
    name = "simulate",
    srcs = ["simulate.cc"],
    hdrs = ["simulate.h"],
    deps = [
        ":federated",
        "//worker/driver:loopback",
    ],
)
