load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "export",
    srcs = [
        "evaluation.cc",
        "inference_model.cc",
        "model_dir.cc",
        "model_writer.cc",
        "ngram_index.cc",
        "tag_directions.cc",
        "tag_ranker.cc",
        "text_model.cc",
    ],
    hdrs = [
        "evaluation.h",
        "inference_model.h",
        "model_dir.h",
        "model_writer.h",
        "ngram_index.h",
        "tag_directions.h",
        "tag_ranker.h",
        "text_model.h",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//worker:__subpackages__",
    ],
    deps = [
        ":format",
        ":kernels",
        "//models:model",
        "//models/tagspace",
        "//models/tagspace:kernels",
        "//models/text",
        "//models/text:ngram",
        "//ps/base",
        "//ps/table",
        "//ps/table:spec",
        "//ps/table:vector_math",
        "//third_party:glog",
    ],
)

# Apart, so that a program that only tags text needs no oneDNN.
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
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//worker:__subpackages__",
    ],
    deps = [
        ":export",
        ":format",
        "//models/nn",
        "//models/tagspace:kernels",
        "//ps/base",
        "//third_party:glog",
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

rowhouse_library(
    name = "kernels",
    srcs = ["ranking_math.cc"],
    hdrs = ["ranking_math.h"],
    deps = [
        "//ps/base:simd",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "format",
    srcs = [
        "checked_file.cc",
        "json_file.cc",
        "manifest.cc",
        "safetensors.cc",
        "weights_layout.cc",
    ],
    hdrs = [
        "checked_file.h",
        "json_file.h",
        "manifest.h",
        "safetensors.h",
        "weights_layout.h",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//models/nn:architecture",
        "//models/nn:config",
        "//models/tagspace",
        "//models/text",
        "//ps/base",
        "//ps/table:spec",
        "//ps/table:vector_math",
        "//third_party:json",
    ],
)

rowhouse_library(
    name = "tag_name",
    hdrs = ["tag_name.h"],
    visibility = ["//tools:__subpackages__"],
    deps = [
        ":export",
        "//models/text",
    ],
)

rowhouse_library(
    name = "evaluation_report",
    srcs = ["evaluation_report.cc"],
    hdrs = ["evaluation_report.h"],
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        ":export",
        ":format",
        ":tag_name",
        "//third_party:fmt",
    ],
)

rowhouse_library(
    name = "onnx",
    srcs = [
        "net_onnx.cc",
        "onnx.cc",
        "onnx_graph.cc",
        "onnx_graph.h",
    ],
    hdrs = ["onnx.h"],
    visibility = [
        "//tests:__subpackages__",
        "//tools/cli:__pkg__",
    ],
    deps = [
        ":export",
        ":saved_net",
        "//models/tagspace:kernels",
        "//models/text:ngram",
        "//ps/base",
        "//third_party:onnx",
    ],
)

rowhouse_library(
    name = "vec",
    srcs = ["vec.cc"],
    hdrs = ["vec.h"],
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        ":export",
        ":tag_name",
        "//ps/base",
        "//third_party:fmt",
        "//third_party:utf8proc",
    ],
)
