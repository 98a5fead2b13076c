load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "site",
    srcs = ["site.cc"],
    hdrs = ["site.h"],
    deps = [
        "//ps/client:session",
        "//ps/wire:transport",
        "//third_party:glog",
        "//worker/store",
    ],
)

rowhouse_library(
    name = "socket_site",
    srcs = ["socket_site.cc"],
    hdrs = ["socket_site.h"],
    deps = [
        ":site",
        "//ps/client:connection",
    ],
)

rowhouse_library(
    name = "loopback",
    srcs = ["loopback.cc"],
    hdrs = ["loopback.h"],
    deps = [
        ":site",
        "//ps/server:shard",
    ],
)

rowhouse_library(
    name = "packing",
    hdrs = ["packing.h"],
    deps = [
        "//ps/base:settings",
        "//ps/wire:transport",
        "//third_party:flatbuffers",
    ],
)
