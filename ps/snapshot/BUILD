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
    name = "format",
    srcs = [
        "contents.cc",
        "file_system.cc",
        "folder.cc",
        "layers.cc",
    ],
    hdrs = [
        "contents.h",
        "damage.h",
        "file_system.h",
        "folder.h",
        "layers.h",
    ],
    deps = [
        ":label",
        "//ps/plan",
        "//ps/table",
        "//ps/table:checks",
        "//third_party:rocksdb",
    ],
)

rowhouse_library(
    name = "snapshot",
    srcs = [
        "chain.cc",
        "chain.h",
        "disk_queue.cc",
        "disk_queue.h",
        "restorer.cc",
        "restorer.h",
        "saver.cc",
        "saver.h",
        "snapshots.cc",
    ],
    hdrs = ["snapshots.h"],
    deps = [
        ":format",
        ":label",
        "//ps/plan",
        "//ps/table",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "gathered",
    srcs = ["gathered.cc"],
    hdrs = ["gathered.h"],
    deps = [
        ":format",
        ":snapshot",
    ],
)

rowhouse_library(
    name = "command",
    hdrs = ["command.h"],
    deps = [":label"],
)

rowhouse_library(
    name = "manager",
    srcs = ["manager.cc"],
    hdrs = ["manager.h"],
    deps = [
        ":command",
        ":snapshot",
    ],
)

rowhouse_library(
    name = "newest",
    srcs = ["newest.cc"],
    hdrs = ["newest.h"],
    deps = [
        ":format",
        "//ps/base",
    ],
)
