load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "cli",
    srcs = glob(
        ["*.cc"],
        exclude = ["main.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["version.h"],
    ),
    deps = [
        ":version",
        "//models/export",
        "//models/export:onnx",
        "//models/export:saved_net",
        "//models/nn:architecture",
        "//models/text",
        "//ps/base",
        "//ps/client",
        "//ps/plan",
        "//ps/server",
        "//ps/snapshot",
        "//ps/snapshot:command",
        "//ps/table",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:gflags",
        "//third_party:glog",
        "//third_party:json",
        "//tools/bench:server_bench",
        "//tools/bench:snapshot_bench",
        "//tools/demo",
        "//tools/engine",
        "//tools/export",
        "//tools/inspect",
        "//tools/job",
        "//tools/launch",
        "//tools/metrics",
        "//tools/report",
        "//tools/train",
        "//worker/data",
        "//worker/federated",
        "//worker/strategy",
    ],
)

rowhouse_library(
    name = "main",
    srcs = ["main.cc"],
    visibility = ["//:__pkg__"],
    deps = [":cli"],
)

rowhouse_library(
    name = "version",
    hdrs = ["version.h"],
)
