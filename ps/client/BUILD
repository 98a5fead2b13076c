load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "exchange",
    hdrs = [
        "exchange.h",
        "traffic.h",
    ],
    deps = [
        "//ps/table:spec",
        "//ps/wire:transport",
    ],
)

rowhouse_library(
    name = "session",
    srcs = [
        "exchange_call.cc",
        "exchange_call.h",
        "link.cc",
        "link.h",
        "snapshot_call.cc",
        "scan_call.cc",
        "session.cc",
    ],
    hdrs = [
        "call.h",
        "options.h",
        "snapshot_call.h",
        "scan_call.h",
        "session.h",
        "session_state.h",
    ],
    deps = [
        ":exchange",
        "//ps/base",
        "//ps/base:settings",
        "//ps/plan",
        "//ps/snapshot:command",
        "//ps/table",
        "//ps/table:checks",
        "//ps/wire:codec",
        "//ps/wire:keys",
        "//ps/wire:transport",
    ],
)

rowhouse_library(
    name = "connection",
    srcs = ["connection.cc"],
    hdrs = ["connection.h"],
    deps = [
        ":session",
        "//ps/wire:transport",
        "//ps/wire:zmq_transport",
    ],
)

rowhouse_library(
    name = "client",
    srcs = ["client.cc"],
    hdrs = ["client.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":connection",
        "//ps/base",
        "//ps/table:checks",
        "//ps/table:spec",
    ],
)

rowhouse_library(
    name = "inspect",
    srcs = ["inspect.cc"],
    hdrs = ["inspect.h"],
    deps = [
        "//ps/wire:figures",
        "//ps/wire:keys",
        "//ps/wire:report_codec",
        "//ps/wire:transport",
        "//ps/wire:zmq_transport",
    ],
)
