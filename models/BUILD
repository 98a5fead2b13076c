load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "family",
    srcs = glob(
        ["*.cc"],
        exclude = ["families.cc"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "families.h",
            "model.h",
        ],
    ),
    kernels = ["logit_math.cc"],
    deps = [
        ":model",
        "//models/nn:architecture",
        "//models/text",
        "//ps/base",
        "//ps/base:simd",
        "//third_party:eigen",
        "//third_party:fmt",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "model",
    hdrs = ["model.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//ps/base",
        "//ps/table:spec",
    ],
)

rowhouse_library(
    name = "families",
    srcs = ["families.cc"],
    hdrs = ["families.h"],
    deps = [
        ":family",
        "//models/click:family",
        "//models/export",
        "//models/nn:family",
        "//models/tagspace:family",
    ],
)
