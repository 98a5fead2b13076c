load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "strategy",
    srcs = [
        "async.h",
        "choice.cc",
        "geo.h",
        "gossip.cc",
        "gossip.h",
        "hierarchical.cc",
        "hierarchical.h",
        "own_momentum.h",
        "replica.cc",
        "sparsifier.cc",
        "ssp.h",
        "sync.h",
    ],
    hdrs = [
        "choice.h",
        "fedavg.h",
        "replica.h",
        "sparsifier.h",
        "strategy.h",
        "whole_tables.h",
    ],
    deps = [
        ":top_k",
        "//ps/base",
        "//ps/plan",
        "//ps/table:spec",
        "//ps/table:vector_math",
        "//worker/store",
    ],
)

rowhouse_library(
    name = "top_k",
    srcs = [
        "step_math.cc",
        "top_k.cc",
    ],
    hdrs = [
        "step_math.h",
        "top_k.h",
    ],
    deps = [
        "//ps/base:simd",
        "//third_party:highway",
    ],
)
