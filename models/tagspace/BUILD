load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//models:__subpackages__",
    "//tests:__subpackages__",
])

exports_files(["config.h"])

rowhouse_library(
    name = "tagspace",
    srcs = [
        "bag_computation.cc",
        "computations.h",
        "config.cc",
        "conv_computation.cc",
        "conv_encoder.cc",
        "pooled_loss.cc",
        "ranking_loss.cc",
        "tag_loss.cc",
        "tagspace.cc",
    ],
    hdrs = [
        "config.h",
        "conv_encoder.h",
        "pooled_loss.h",
        "ranking_loss.h",
        "row_gradients.h",
        "tag_loss.h",
        "tagspace.h",
        "texts.h",
    ],
    visibility = [
        "//models:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
        "//worker:__subpackages__",
    ],
    deps = [
        ":kernels",
        "//models:model",
        "//models/text:ngram",
        "//ps/base",
        "//ps/table:spec",
        "//ps/table:vector_math",
    ],
)

rowhouse_library(
    name = "kernels",
    srcs = [
        "bag_math.cc",
        "conv_backward.cc",
        "conv_max.cc",
        "dense_math.cc",
    ],
    hdrs = [
        "bag_math.h",
        "conv_backward.h",
        "conv_max.h",
        "conv_shape.h",
        "dense_math.h",
        "id_lists.h",
    ],
    deps = [
        "//ps/base",
        "//ps/base:simd",
        "//third_party:highway",
    ],
)
