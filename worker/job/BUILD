load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "job",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//models:families",
        "//models:family",
        "//models:model",
        "//models/click",
        "//models/export",
        "//models/nn:architecture",
        "//models/tagspace",
        "//models/text",
        "//ps/base",
        "//ps/client",
        "//ps/plan",
        "//ps/server",
        "//ps/snapshot",
        "//ps/table",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//worker:trainer",
        "//worker/data",
        "//worker/data/click",
        "//worker/driver",
        "//worker/federated",
        "//worker/reader",
        "//worker/store",
        "//worker/strategy",
        "//worker/threads",
    ],
)
