load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_letters",
    object_api = True,
    schema = "letters.fbs",
)

rowhouse_library(
    name = "letters",
    srcs = ["letters.cc"],
    hdrs = [
        "letters.h",
        "letters_generated.h",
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
        "//worker/site:packing",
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
        "recruiter.cc",
        "roll_call.cc",
        "roll_call.h",
        "round.cc",
        "scheduler.cc",
        "switchboard.cc",
    ],
    hdrs = [
        "recruiter.h",
        "round.h",
        "scheduler.h",
        "switchboard.h",
    ],
    deps = [
        ":letters",
        ":provenance",
        "//worker:trainer",
        "//worker/federated/privacy:secure_sum",
        "//worker/site",
    ],
)

rowhouse_library(
    name = "participant",
    srcs = [
        "line.cc",
        "participant.cc",
    ],
    hdrs = [
        "line.h",
        "participant.h",
    ],
    deps = [
        ":letters",
        ":private_run",
        ":provenance",
        "//worker:trainer",
        "//worker/data:training_rows",
        "//worker/federated/privacy:secure_sum",
        "//worker/site",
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
