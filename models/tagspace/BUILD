load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

exports_files(["config.h"])

rowhouse_library(
    name = "tagspace",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "family.cc",
            "saved_tagspace.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "family.h",
            "saved_tagspace.h",
        ],
    ),
    kernels = [
        "bag_math.cc",
        "conv_backward.cc",
        "conv_max.cc",
        "dense_math.cc",
    ],
    deps = [
        "//models:family",
        "//models:model",
        "//models/text",
        "//ps/base",
        "//ps/base:simd",
        "//ps/table",
        "//ps/table:spec",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "family",
    srcs = [
        "family.cc",
        "saved_tagspace.cc",
    ],
    hdrs = [
        "family.h",
        "saved_tagspace.h",
    ],
    deps = [
        "//models:family",
        "//models/export",
        "//models/export:onnx",
        "//models/tagspace/cuda",
        "//ps/base",
        "//ps/table",
    ],
)
