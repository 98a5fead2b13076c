load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

rowhouse_library(
    name = "table",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "spec.h",
            "view.h",
        ],
    ),
    kernels = [
        "search_math.cc",
        "update.cc",
        "vector_math.cc",
    ],
    deps = [
        ":spec",
        "//ps/base",
        "//ps/base:simd",
        "//third_party:fmt",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "spec",
    hdrs = [
        "spec.h",
        "view.h",
    ],
)
