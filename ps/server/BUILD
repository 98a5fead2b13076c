load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//ps/embedded:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_saved_sessions",
    object_api = True,
    schema = "saved_sessions.fbs",
)

rowhouse_library(
    name = "server",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + ["saved_sessions_generated.h"],
    deps = [
        "//ps/base",
        "//ps/disk",
        "//ps/disk:options",
        "//ps/log",
        "//ps/plan",
        "//ps/snapshot",
        "//ps/snapshot:command",
        "//ps/table",
        "//ps/wire",
        "//third_party:flatbuffers",
        "//third_party:fmt",
        "//third_party:glog",
    ],
)
