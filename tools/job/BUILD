load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "job",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//ps/base",
        "//ps/plan",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:json",
        "//third_party:sodium",
        "//third_party:yaml",
        "//tools/engine",
    ],
)
