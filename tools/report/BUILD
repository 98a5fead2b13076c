load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "report",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//models/text",
        "//ps/base",
        "//third_party:fmt",
        "//third_party:json",
        "//worker/data",
    ],
)
