load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "config",
    hdrs = [
        "config.h",
        "input.h",
    ],
)

rowhouse_library(
    name = "architecture",
    srcs = ["architecture.cc"],
    hdrs = ["architecture.h"],
    deps = [
        ":config",
        "//ps/base",
    ],
)

rowhouse_library(
    name = "nn",
    srcs = [
        "batch_norm.cc",
        "convolution.cc",
        "dense.cc",
        "layer.h",
        "net.cc",
        "net_computation.cc",
        "net_computation.h",
        "onednn.cc",
        "onednn.h",
        "pool.cc",
        "relu.cc",
        "residual.cc",
        "sequence.cc",
        "softmax.cc",
    ],
    hdrs = [
        "net.h",
        "softmax.h",
    ],
    deps = [
        ":architecture",
        ":config",
        ":kernels",
        "//models:model",
        "//models:shortcuts",
        "//ps/base",
        "//ps/table:vector_math",
        "//third_party:dnnl",
        "//third_party:eigen",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "kernels",
    srcs = [
        "elementwise.cc",
        "scratch.cc",
        "sparse_math.cc",
    ],
    hdrs = [
        "elementwise.h",
        "scratch.h",
        "sparse_math.h",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//ps/base",
        "//ps/base:simd",
        "//third_party:highway",
    ],
)
