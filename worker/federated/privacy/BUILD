load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "privacy",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    kernels = [
        "gradient_math.cc",
        "masks.cc",
    ],
    deps = [
        "//models:family",
        "//models:model",
        "//ps/base",
        "//ps/base:simd",
        "//ps/table",
        "//third_party:fmt",
        "//third_party:highway",
        "//third_party:glog",
        "//third_party:json",
        "//third_party:sodium",
        "//worker/data",
    ],
)
