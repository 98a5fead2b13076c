load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

flatbuffers_header(
    name = "generate_pages",
    object_api = True,
    schema = "pages.fbs",
)

rowhouse_library(
    name = "reader",
    srcs = [
        "local_readers.cc",
        "pages.cc",
        "reader.cc",
        "remote_rows.cc",
        "page_source.cc",
        "reader_client.cc",
    ],
    hdrs = [
        "local_readers.h",
        "pages.h",
        "pages_generated.h",
        "reader.h",
        "remote_rows.h",
        "page_source.h",
        "reader_client.h",
    ],
    deps = [
        "//ps/base:settings",
        "//ps/wire:transport",
        "//third_party:flatbuffers",
        "//third_party:glog",
        "//worker/data:shape",
        "//worker/data:training_rows",
        "//worker/driver",
        "//worker/driver:packing",
    ],
)
