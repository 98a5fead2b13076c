load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "family",
    hdrs = glob(
        ["*.h"],
        exclude = ["model.h"],
    ),
    deps = [":model"],
)

rowhouse_library(
    name = "model",
    hdrs = ["model.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//ps/base",
        "//ps/table:spec",
    ],
)
