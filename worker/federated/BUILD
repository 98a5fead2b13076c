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
    name = "federated",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + ["scheduler_messages_generated.h"],
    deps = [
        "//models:family",
        "//models:model",
        "//ps/base",
        "//ps/client",
        "//ps/table",
        "//ps/table:spec",
        "//ps/wire",
        "//third_party:flatbuffers",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//worker:trainer",
        "//worker/data",
        "//worker/driver",
        "//worker/federated/privacy",
        "//worker/strategy",
    ],
)
