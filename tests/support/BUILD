load("//:rules.bzl", "rowhouse_library")

package(
    default_testonly = True,
    default_visibility = ["//tests:__subpackages__"],
)

rowhouse_library(
    name = "support",
    srcs = ["files.cc"],
    hdrs = [
        "errors.h",
        "files.h",
    ],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "process",
    srcs = ["process.cc"],
    hdrs = ["process.h"],
    data = ["//:rowhouse"],
    deps = [
        "//ps/base",
        "//tools/launch:port",
    ],
)
