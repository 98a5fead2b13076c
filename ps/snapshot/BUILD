load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

rowhouse_library(
    name = "label",
    hdrs = [
        "label.h",
        "options.h",
    ],
    deps = [
        "//ps/base",
        "//ps/base:settings",
    ],
)

rowhouse_library(
    name = "snapshot",
    hdrs = ["snapshots.h"],
    deps = [
        ":label",
        "//ps/plan",
        "//ps/table",
    ],
)
