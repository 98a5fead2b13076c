load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

rowhouse_library(
    name = "spec",
    hdrs = [
        "key_set.h",
        "spec.h",
        "view.h",
    ],
    deps = ["//ps/base"],
)
