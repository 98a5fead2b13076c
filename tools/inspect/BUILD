load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "inspect",
    srcs = [
        "description.cc",
        "description.h",
        "folder.cc",
        "frame.cc",
        "probe.cc",
        "watch.cc",
    ],
    hdrs = [
        "folder.h",
        "frame.h",
        "probe.h",
        "watch.h",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//models/export",
        "//models/export:format",
        "//models/export:saved_net",
        "//ps/client:inspect",
        "//ps/snapshot:gathered",
        "//ps/table:checks",
        "//third_party:glog",
        "//third_party:json",
        "//tools/job",
    ],
)
