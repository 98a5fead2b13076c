load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_scheduler_messages",
    object_api = True,
    schema = "scheduler_messages.fbs",
)

rowhouse_library(
    name = "scheduler_messages",
    srcs = ["scheduler_messages.cc"],
    hdrs = [
        "scheduler_messages.h",
        "scheduler_messages_generated.h",
        "masked_update.h",
        "options.h",
        "round_record.h",
    ],
    deps = [
        "//ps/base:settings",
        "//ps/client:exchange",
        "//ps/wire:transport",
        "//third_party:flatbuffers",
        "//worker/data:shape",
        "//worker/driver:packing",
    ],
)

rowhouse_library(
    name = "provenance",
    srcs = [
        "own_records.cc",
        "provenance.cc",
    ],
    hdrs = [
        "own_records.h",
        "provenance.h",
    ],
    deps = [
        "//third_party:glog",
        "//third_party:json",
        "//worker/data:training_rows",
        "//worker/federated/privacy:private_sgd",
    ],
)

rowhouse_library(
    name = "scheduler",
    srcs = [
        "role_assigner.cc",
        "record_check.cc",
        "record_check.h",
        "round.cc",
        "scheduler.cc",
        "trainer_registry.cc",
    ],
    hdrs = [
        "role_assigner.h",
        "round.h",
        "scheduler.h",
        "trainer_registry.h",
    ],
    deps = [
        ":scheduler_messages",
        ":provenance",
        "//worker:trainer",
        "//worker/federated/privacy:secure_sum",
        "//worker/driver",
    ],
)

rowhouse_library(
    name = "participant",
    srcs = [
        "scheduler_client.cc",
        "participant.cc",
    ],
    hdrs = [
        "scheduler_client.h",
        "participant.h",
    ],
    deps = [
        ":scheduler_messages",
        ":private_run",
        ":provenance",
        "//worker:trainer",
        "//worker/data:training_rows",
        "//worker/federated/privacy:secure_sum",
        "//worker/driver",
    ],
)

rowhouse_library(
    name = "private_run",
    srcs = ["private_run.cc"],
    hdrs = ["private_run.h"],
    deps = ["//worker/federated/privacy:private_sgd"],
)

rowhouse_library(
    name = "whole_model",
    srcs = ["whole_model.cc"],
    hdrs = ["whole_model.h"],
    deps = ["//models:model"],
)
