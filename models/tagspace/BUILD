load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//models:__subpackages__",
    "//tests:__subpackages__",
])

rowhouse_library(
    name = "tagspace",
    srcs = [
        "config.cc",
        "conv_encoder.cc",
        "ranking_loss.cc",
        "tagspace.cc",
    ],
    hdrs = [
        "config.h",
        "conv_encoder.h",
        "ranking_loss.h",
        "row_gradients.h",
        "tagspace.h",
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
        "//ps/base",
        "//ps/table:spec",
    ],
)

rowhouse_library(
    name = "kernels",
    srcs = [
        "conv_backward.cc",
        "conv_max.cc",
        "dense_math.cc",
    ],
    hdrs = [
        "conv_backward.h",
        "conv_max.h",
        "conv_shape.h",
        "id_lists.h",
        "dense_math.h",
    ],
    deps = [
        "//ps/base",
        "//ps/base:simd",
        "//third_party:highway",
    ],
)
