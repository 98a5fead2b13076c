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
            "logit_model.cc",
            "net_onnx.cc",
            "onnx.cc",
            "onnx_characters.cc",
            "onnx_graph.cc",
            "onnx_words.cc",
            "plain_family.cc",
            "saved_net.cc",
            "tagger.cc",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "logit_model.h",
            "onnx.h",
            "onnx_characters.h",
            "onnx_graph.h",
            "onnx_words.h",
            "plain_family.h",
            "saved_net.h",
            "tagger.h",
        ],
    ),
    kernels = ["ranking_math.cc"],
    deps = [
        "//models:family",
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
        "//third_party:zlib",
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
        "logit_model.cc",
        "saved_net.cc",
    ],
    hdrs = [
        "logit_model.h",
        "saved_net.h",
    ],
    deps = [
        ":export",
        "//models:family",
        "//models/nn",
        "//ps/base",
        "//ps/table",
        "//ps/table:spec",
        "//third_party:fmt",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "onnx",
    srcs = [
        "net_onnx.cc",
        "onnx.cc",
        "onnx_characters.cc",
        "onnx_graph.cc",
        "onnx_words.cc",
    ],
    hdrs = [
        "onnx.h",
        "onnx_characters.h",
        "onnx_graph.h",
        "onnx_words.h",
    ],
    cold = True,
    deps = [
        ":export",
        ":saved_net",
        "//models/tagspace",
        "//models/text",
        "//ps/base",
        "//ps/table",
        "//third_party:onnx",
        "//third_party:utf8proc",
    ],
)

rowhouse_library(
    name = "plain_family",
    srcs = ["plain_family.cc"],
    hdrs = ["plain_family.h"],
    deps = [
        ":export",
        ":saved_net",
        "//models:family",
        "//ps/base",
        "//third_party:fmt",
    ],
)
