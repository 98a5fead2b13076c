load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//ps:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "snapshot",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "checkpoint_command.h",
            "command.h",
            "label.h",
            "newest.h",
            "options.h",
        ],
    ),
    deps = [
        ":command",
        "//ps/base",
        "//ps/disk",
        "//ps/log",
        "//ps/plan",
        "//ps/table",
        "//third_party:fmt",
        "//third_party:glog",
        "//third_party:rocksdb",
    ],
)

# What clients know of snapshots, without RocksDB.
rowhouse_library(
    name = "command",
    hdrs = [
        "checkpoint_command.h",
        "command.h",
        "label.h",
        "newest.h",
        "options.h",
    ],
    deps = [
        "//ps/base",
        "//ps/log:position",
    ],
)
