load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

rowhouse_library(
    name = "base",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["simd-inl.h"],
    ),
    linkopts = ["-pthread"],
    deps = [
        "//third_party:fmt",
        "//third_party:xxhash",
    ],
)

rowhouse_library(
    name = "simd",
    hdrs = ["simd-inl.h"],
    deps = ["//third_party:highway"],
)
