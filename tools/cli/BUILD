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
        exclude = [
            "log.cc",
            "main.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "log.h",
            "version.h",
        ],
    ),
    cold = True,
    deps = [
        ":log",
        ":version",
        "//models:families",
        "//models:model",
        "//models/click:family",
        "//models/export",
        "//models/nn:architecture",
        "//ps/base",
        "//ps/plan",
        "//ps/server",
        "//ps/snapshot",
        "//ps/table",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//tools/bench:server_bench",
        "//tools/bench:snapshot_bench",
        "//tools/demo",
        "//tools/engine",
        "//tools/inspect",
        "//tools/job",
        "//tools/launch",
        "//tools/metrics",
        "//tools/predictor",
        "//tools/report",
        "//worker/data",
        "//worker/data/click",
        "//worker/federated",
        "//worker/job",
    ],
)

rowhouse_library(
    name = "main",
    srcs = ["main.cc"],
    cold = True,
    visibility = ["//:__pkg__"],
    deps = [":cli"],
)

rowhouse_library(
    name = "version",
    hdrs = ["version.h"],
)

rowhouse_library(
    name = "log",
    srcs = ["log.cc"],
    hdrs = ["log.h"],
    cold = True,
    deps = [
        "//third_party:fmt",
        "//third_party:glog",
    ],
)
