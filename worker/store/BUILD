load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "store",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/snapshot",
        "//ps/snapshot:command",
        "//ps/table",
        "//worker:task",
    ],
)
