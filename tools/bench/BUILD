load("//:rules.bzl", "rowhouse_binary", "rowhouse_library")

package(default_visibility = [
    "//tests/tools:__subpackages__",
    "//tools/cli:__pkg__",
])

rowhouse_library(
    name = "figures",
    srcs = ["figures.cc"],
    hdrs = ["figures.h"],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "workload",
    srcs = [
        "key_stream.cc",
        "meter.cc",
        "sparse_workload.cc",
    ],
    hdrs = [
        "key_stream.h",
        "meter.h",
        "sparse_workload.h",
    ],
    deps = [
        ":figures",
        "//ps/base",
        "//ps/table:spec",
    ],
)

rowhouse_library(
    name = "server_bench",
    srcs = ["server_bench.cc"],
    hdrs = ["server_bench.h"],
    deps = [
        ":workload",
        "//ps/client",
        "//tools/launch:convention",
        "//tools/launch:port",
        "//tools/launch:supervisor",
    ],
)

rowhouse_binary(
    name = "tagspace_bench",
    srcs = ["tagspace_bench.cc"],
    deps = [
        "//models/tagspace",
        "//ps/base",
        "//third_party:benchmark",
        "//third_party:highway",
    ],
)
