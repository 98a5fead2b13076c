load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "store",
    srcs = [
        "local_store.cc",
        "racing_store.cc",
        "remote_store.cc",
    ],
    hdrs = [
        "local_store.h",
        "racing_store.h",
        "remote_store.h",
        "store.h",
    ],
    deps = [
        "//ps/client:exchange",
        "//ps/client:session",
        "//ps/snapshot:manager",
        "//ps/table",
        "//ps/table:checks",
        "//ps/table:vector_math",
        "//worker:task",
    ],
)
