load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "metrics",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models/text",
        "//ps/base",
        "//ps/server",
        "//ps/wire",
        "//third_party:civetweb",
        "//third_party:fmt",
        "//third_party:prometheus",
    ],
)
