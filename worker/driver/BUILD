load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "driver",
    srcs = ["driver.cc"],
    hdrs = ["driver.h"],
    deps = [
        "//ps/client:session",
        "//ps/wire:transport",
        "//third_party:glog",
        "//worker/store",
    ],
)

rowhouse_library(
    name = "socket_driver",
    srcs = ["socket_driver.cc"],
    hdrs = ["socket_driver.h"],
    deps = [
        ":driver",
        "//ps/client:connection",
    ],
)

rowhouse_library(
    name = "loopback",
    srcs = ["loopback.cc"],
    hdrs = ["loopback.h"],
    deps = [
        ":driver",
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
