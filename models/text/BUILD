load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__subpackages__",
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "text",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    copts = ["-O3"],
    deps = [
        "//models:model",
        "//ps/base",
        "//ps/table",
        "//third_party:glog",
        "//third_party:utf8proc",
    ],
)
