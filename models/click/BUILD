load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "columns",
    srcs = ["columns.cc"],
    hdrs = ["columns.h"],
    cold = True,
    deps = [
        "//ps/base",
        "//third_party:fmt",
        "//third_party:json",
    ],
)

rowhouse_library(
    name = "click",
    srcs = [
        "click_computation.cc",
        "click_math.cc",
        "click_model.cc",
    ],
    hdrs = [
        "click_computation.h",
        "click_math.h",
        "click_model.h",
    ],
    kernels = ["click_math.cc"],
    deps = [
        ":columns",
        "//models:model",
        "//ps/base",
        "//ps/base:simd",
        "//ps/table",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "family",
    srcs = [
        "click_files.cc",
        "click_onnx.cc",
        "click_scorer.cc",
        "family.cc",
        "saved_clicks.cc",
    ],
    hdrs = [
        "click_files.h",
        "click_onnx.h",
        "click_scorer.h",
        "family.h",
        "saved_clicks.h",
    ],
    deps = [
        ":click",
        "//models:family",
        "//models/export",
        "//models/export:onnx",
        "//ps/base",
        "//third_party:fmt",
    ],
)
