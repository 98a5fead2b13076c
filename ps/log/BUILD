load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//ps:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_frame",
    schema = "frame.fbs",
)

rowhouse_library(
    name = "log",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["position.h"],
    ) + ["frame_generated.h"],
    deps = [
        ":position",
        "//ps/base",
        "//ps/disk",
        "//ps/plan",
        "//ps/table",
        "//third_party:flatbuffers",
        "//third_party:fmt",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "position",
    hdrs = ["position.h"],
)
