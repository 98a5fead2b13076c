load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "train",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models:family",
        "//models:model",
        "//models/export",
        "//models/export:saved_net",
        "//models/nn:architecture",
        "//models/tagspace",
        "//models/tagspace/cuda",
        "//ps/base",
        "//ps/client",
        "//ps/server",
        "//ps/snapshot",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//tools/metrics",
        "//worker:trainer",
        "//worker/data",
        "//worker/driver",
        "//worker/federated",
        "//worker/reader",
        "//worker/store",
        "//worker/strategy",
        "//worker/threads",
    ],
)
