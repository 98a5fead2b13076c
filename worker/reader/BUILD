load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_pages",
    object_api = True,
    schema = "pages.fbs",
)

rowhouse_library(
    name = "reader",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + ["pages_generated.h"],
    deps = [
        "//models:family",
        "//ps/base",
        "//ps/wire",
        "//third_party:flatbuffers",
        "//third_party:fmt",
        "//third_party:glog",
        "//worker/data",
        "//worker/driver",
    ],
)
