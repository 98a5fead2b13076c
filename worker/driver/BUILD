load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "driver",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/server",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:glog",
        "//worker/store",
    ],
)
