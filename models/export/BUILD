load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "export",
    srcs = glob(
        ["*.cc"],
        exclude = [
            "net_evaluation.cc",
            "net_onnx.cc",
            "onnx.cc",
            "onnx_graph.cc",
            "saved_net.cc",
            "tagger.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "net_evaluation.h",
            "onnx.h",
            "onnx_graph.h",
            "saved_net.h",
            "tagger.h",
        ],
    ),
    kernels = ["ranking_math.cc"],
    deps = [
        "//models:model",
        "//models/nn:architecture",
        "//models/tagspace",
        "//models/text",
        "//ps/base",
        "//ps/base:simd",
        "//ps/table",
        "//ps/table:spec",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:highway",
        "//third_party:json",
        "//third_party:utf8proc",
    ],
)

rowhouse_library(
    name = "tagger",
    srcs = ["tagger.cc"],
    hdrs = ["tagger.h"],
    visibility = ["//visibility:public"],
    deps = [
        ":export",
        "//ps/base",
    ],
)

# Apart, so that a program that only tags text needs neither oneDNN nor ONNX.
rowhouse_library(
    name = "saved_net",
    srcs = [
        "net_evaluation.cc",
        "saved_net.cc",
    ],
    hdrs = [
        "net_evaluation.h",
        "saved_net.h",
    ],
    deps = [
        ":export",
        "//models/nn",
        "//models/tagspace",
        "//ps/base",
        "//ps/table",
        "//ps/table:spec",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "onnx",
    srcs = [
        "net_onnx.cc",
        "onnx.cc",
        "onnx_graph.cc",
    ],
    hdrs = [
        "onnx.h",
        "onnx_graph.h",
    ],
    deps = [
        ":export",
        ":saved_net",
        "//models/tagspace",
        "//models/text",
        "//ps/base",
        "//third_party:onnx",
    ],
)
