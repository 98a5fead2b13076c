load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "inspect",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//models:families",
        "//models/export",
        "//ps/base",
        "//ps/client",
        "//ps/snapshot",
        "//ps/table",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:json",
        "//tools/job",
    ],
)
