load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "nn",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "architecture.cc",
            "family.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "architecture.h",
            "config.h",
            "family.h",
            "input.h",
        ],
    ),
    kernels = [
        "elementwise.cc",
        "sparse_math.cc",
    ],
    deps = [
        ":architecture",
        "//models:family",
        "//models:model",
        "//ps/base",
        "//ps/base:simd",
        "//ps/table",
        "//third_party:dnnl",
        "//third_party:eigen",
        "//third_party:glog",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "architecture",
    srcs = ["architecture.cc"],
    hdrs = [
        "architecture.h",
        "config.h",
        "input.h",
    ],
    deps = [
        "//models:model",
        "//ps/base",
    ],
)

rowhouse_library(
    name = "family",
    srcs = ["family.cc"],
    hdrs = ["family.h"],
    deps = [
        "//models:family",
        "//models/export",
        "//models/export:onnx",
        "//models/export:saved_net",
    ],
)
