load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "client",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    kernels = ["pooling.cc"],
    visibility = ["//visibility:public"],
    deps = [
        "//ps/base",
        "//ps/plan",
        "//ps/snapshot:command",
        "//ps/table",
        "//ps/table:spec",
        "//ps/wire",
        "//third_party:highway",
    ],
)
