load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "metrics",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    cold = True,
    deps = [
        "//models/text",
        "//ps/base",
        "//ps/server",
        "//ps/wire",
        "//third_party:fmt",
        "//third_party:httplib",
        "//third_party:prometheus",
    ],
)
