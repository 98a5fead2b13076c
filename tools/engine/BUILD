load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "engine",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    linkopts = ["-ldl"],
    deps = [
        "//ps/base",
        "//ps/wire",
        "//third_party:fmt",
        "//tools/launch",
    ],
)
