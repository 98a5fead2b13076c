load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "report",
    srcs = [
        "chart.cc",
        "chart.h",
        "page.cc",
        "page.h",
        "report.cc",
        "runs.cc",
        "runs.h",
        "sweep.cc",
    ],
    hdrs = [
        "report.h",
        "sweep.h",
    ],
    deps = [
        ":drawing",
        "//models/text",
        "//ps/base",
        "//ps/base:settings",
        "//third_party:json",
    ],
)

rowhouse_library(
    name = "drawing",
    srcs = ["drawing.cc"],
    hdrs = ["drawing.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//models/text",
        "//third_party:fmt",
    ],
)

rowhouse_library(
    name = "label_picture",
    srcs = ["label_picture.cc"],
    hdrs = ["label_picture.h"],
    deps = [
        ":drawing",
        "//models/text",
        "//third_party:fmt",
        "//worker/data:row_cache",
    ],
)
