load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "config",
    hdrs = [
        "config.h",
        "input.h",
    ],
)
