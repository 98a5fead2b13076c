load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "predictor",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models:families",
        "//models/click:family",
        "//models/export",
        "//ps/base",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//third_party:libevent",
        "//tools/metrics",
        "//worker/data",
        "//worker/data/click",
    ],
)
