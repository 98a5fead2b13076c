load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//ps:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "disk",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["options.h"],
    ),
    deps = [
        ":options",
        "//ps/base",
        "//ps/table",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:rocksdb",
    ],
)

rowhouse_library(
    name = "options",
    hdrs = ["options.h"],
    deps = ["//ps/base"],
)
