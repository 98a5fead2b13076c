load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "strategy",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    kernels = ["step_math.cc"],
    deps = [
        "//ps/base",
        "//ps/base:simd",
        "//ps/client",
        "//ps/plan",
        "//ps/table",
        "//ps/table:spec",
        "//third_party:glog",
        "//third_party:highway",
        "//worker/store",
    ],
)
