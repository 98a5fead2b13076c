load("//:rules.bzl", "rowhouse_binary", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools/cli:__pkg__",
])

rowhouse_library(
    name = "figures",
    srcs = ["figures.cc"],
    hdrs = ["figures.h"],
    deps = [
        "//ps/base",
        "//third_party:fmt",
    ],
)

rowhouse_library(
    name = "meter",
    srcs = ["meter.cc"],
    hdrs = ["meter.h"],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "workload",
    srcs = [
        "key_stream.cc",
        "sparse_workload.cc",
    ],
    hdrs = [
        "key_stream.h",
        "sparse_workload.h",
    ],
    deps = [
        ":figures",
        ":meter",
        "//ps/base",
        "//ps/table:spec",
    ],
)

rowhouse_library(
    name = "server_bench",
    srcs = ["server_bench.cc"],
    hdrs = ["server_bench.h"],
    deps = [
        ":meter",
        ":workload",
        "//ps/base",
        "//ps/client",
        "//tools/launch",
    ],
)

rowhouse_library(
    name = "snapshot_bench",
    srcs = ["snapshot_bench.cc"],
    hdrs = ["snapshot_bench.h"],
    deps = [
        ":figures",
        ":meter",
        ":workload",
        "//ps/base",
        "//ps/snapshot",
    ],
)

rowhouse_binary(
    name = "tagspace_bench",
    srcs = ["tagspace_bench.cc"],
    deps = [
        "//models/tagspace",
        "//ps/base",
        "//third_party:benchmark",
        "//third_party:fmt",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "peer_main",
    hdrs = ["peer_main.h"],
    deps = [
        ":figures",
        "//ps/base",
        "//tools/launch",
    ],
)

rowhouse_binary(
    name = "zmq_floor",
    srcs = ["zmq_floor.cc"],
    deps = [
        ":meter",
        ":peer_main",
        "//ps/table:spec",
        "//third_party:zeromq",
        "//tools/launch",
    ],
)

rowhouse_binary(
    name = "redis_bench",
    srcs = ["redis_bench.cc"],
    deps = [
        ":peer_main",
        ":workload",
        "//ps/base",
        "//third_party:hiredis",
        "//tools/launch",
    ],
)

rowhouse_binary(
    name = "top_k_bench",
    srcs = ["top_k_bench.cc"],
    deps = [
        "//models:family",
        "//models/nn",
        "//ps/base",
        "//third_party:fmt",
        "//worker/strategy",
    ],
)

rowhouse_binary(
    name = "scaling_bench",
    srcs = ["scaling_bench.cc"],
    deps = [
        "//ps/client",
        "//ps/server",
        "//ps/table",
        "//ps/wire",
        "//third_party:fmt",
        "//tools/launch",
    ],
)

rowhouse_binary(
    name = "embedding_bench",
    srcs = ["embedding_bench.cc"],
    deps = [
        ":figures",
        ":meter",
        "//ps/base",
        "//ps/embedded",
        "//ps/table",
    ],
)

rowhouse_binary(
    name = "rows_bench",
    srcs = [
        "plain_rocksdb.h",
        "rows_bench.cc",
    ],
    deps = [
        ":meter",
        ":workload",
        "//ps/base",
        "//ps/embedded",
        "//ps/table",
        "//third_party:rocksdb",
    ],
)
