load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//ps:__subpackages__",
    "//tests:__subpackages__",
])

flatbuffers_header(
    name = "generate_messages",
    schema = "messages.fbs",
)

rowhouse_library(
    name = "messages",
    hdrs = ["messages_generated.h"],
    deps = ["//third_party:flatbuffers"],
)

rowhouse_library(
    name = "codec",
    srcs = [
        "codec.cc",
        "snapshot_codec.cc",
    ],
    hdrs = [
        "codec.h",
        "snapshot_codec.h",
        "values.h",
    ],
    deps = [
        ":messages",
        ":transport",
        "//ps/base",
        "//ps/base:settings",
        "//ps/snapshot:command",
        "//ps/table:checks",
        "//ps/table:vector_math",
    ],
)

rowhouse_library(
    name = "transport",
    srcs = ["endpoint.cc"],
    hdrs = [
        "staging.h",
        "endpoint.h",
        "job_done.h",
        "limits.h",
        "ticks.h",
        "transport.h",
    ],
    visibility = ["//:__subpackages__"],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "keys",
    srcs = ["keys.cc"],
    hdrs = ["keys.h"],
    visibility = ["//:__subpackages__"],
    deps = [
        "//ps/base",
        "//third_party:zeromq",
    ],
)

rowhouse_library(
    name = "zmq_transport",
    srcs = [
        "context_thread.h",
        "gatekeeper.cc",
        "gatekeeper.h",
        "handshake_watch.cc",
        "handshake_watch.h",
        "zmq_transport.cc",
    ],
    hdrs = ["zmq_transport.h"],
    visibility = ["//:__subpackages__"],
    deps = [
        ":keys",
        ":transport",
        "//third_party:zeromq",
    ],
)

rowhouse_library(
    name = "figures",
    hdrs = [
        "counting_transport.h",
        "histogram.h",
        "server_report.h",
    ],
    visibility = ["//:__subpackages__"],
    deps = [
        ":transport",
        "//ps/base",
        "//ps/base:settings",
        "//ps/snapshot:newest",
    ],
)

rowhouse_library(
    name = "report_codec",
    srcs = ["report_codec.cc"],
    hdrs = ["report_codec.h"],
    deps = [
        ":codec",
        ":figures",
    ],
)
