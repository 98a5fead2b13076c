load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

genrule(
    name = "generate_pages",
    srcs = ["pages.fbs"],
    outs = ["pages_generated.h"],
    cmd = "flatc --cpp --scoped-enums --gen-object-api -o $(@D) $<",
)

rowhouse_library(
    name = "reader",
    srcs = [
        "local_readers.cc",
        "pages.cc",
        "reader.cc",
        "remote_rows.cc",
        "stock.cc",
        "subscription.cc",
    ],
    hdrs = [
        "local_readers.h",
        "pages.h",
        "pages_generated.h",
        "reader.h",
        "remote_rows.h",
        "stock.h",
        "subscription.h",
    ],
    deps = [
        "//ps/base:settings",
        "//ps/wire:transport",
        "//third_party:flatbuffers",
        "//third_party:glog",
        "//worker/data:shape",
        "//worker/data:training_rows",
        "//worker/site",
        "//worker/site:packing",
    ],
)
