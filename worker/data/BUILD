load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "data",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models:family",
        "//models:model",
        "//models/click:columns",
        "//models/nn:architecture",
        "//models/text",
        "//ps/base",
        "//ps/table",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//third_party:zlib",
    ],
)
