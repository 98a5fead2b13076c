load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "demo",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//models/export",
        "//ps/base",
        "//tools/launch",
    ],
)
