load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "export",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models/export",
        "//models/export:saved_net",
        "//models/tagspace",
        "//ps/base",
        "//ps/snapshot",
        "//ps/table",
        "//third_party:glog",
        "//worker/data",
        "//worker/federated",
    ],
)
