load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "threads",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models:model",
        "//ps/base",
        "//ps/table",
        "//worker:trainer",
        "//worker/data",
        "//worker/store",
    ],
)
