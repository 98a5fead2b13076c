load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//ps:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "plan",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = ["//ps/table"],
)
