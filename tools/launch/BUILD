load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "port",
    srcs = ["port.cc"],
    hdrs = ["port.h"],
    deps = ["//ps/base"],
)
