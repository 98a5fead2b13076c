load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker/driver:__pkg__",
])

rowhouse_library(
    name = "shard",
    srcs = [
        "combiner.cc",
        "staged_updates.cc",
        "executor.cc",
        "group.cc",
        "job.cc",
        "shard.cc",
        "shard_tables.cc",
        "solo_snapshots.cc",
    ],
    hdrs = [
        "combiner.h",
        "staged_updates.h",
        "executor.h",
        "group.h",
        "job.h",
        "kept_replies.h",
        "known_client.h",
        "options.h",
        "shard.h",
        "shard_tables.h",
        "solo_snapshots.h",
    ],
    deps = [
        "//ps/base",
        "//ps/base:settings",
        "//ps/plan",
        "//ps/snapshot:manager",
        "//ps/table",
        "//ps/table:checks",
        "//ps/table:vector_math",
        "//ps/wire:codec",
        "//ps/wire:figures",
        "//ps/wire:report_codec",
        "//ps/wire:transport",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "serve",
    srcs = ["serve.cc"],
    hdrs = ["serve.h"],
    deps = [
        ":shard",
        ":window",
        "//ps/wire:figures",
        "//ps/wire:transport",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "window",
    srcs = ["window.cc"],
    hdrs = ["window.h"],
    deps = ["//ps/wire:figures"],
)
