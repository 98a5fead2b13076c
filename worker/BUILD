load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "task",
    hdrs = ["task.h"],
)

rowhouse_library(
    name = "trainer",
    srcs = [
        "checkpoints.cc",
        "trainer.cc",
    ],
    hdrs = [
        "checkpoints.h",
        "options.h",
        "progress.h",
        "run_schedule.h",
        "trainer.h",
    ],
    deps = [
        "//models:model",
        "//ps/base",
        "//ps/table:checks",
        "//ps/wire:transport",
        "//third_party:glog",
        "//worker/data:pass",
        "//worker/data:row_cache",
        "//worker/strategy",
    ],
)

rowhouse_library(
    name = "save_model",
    srcs = ["save_model.cc"],
    hdrs = ["save_model.h"],
    deps = [
        "//models/export",
        "//worker/store",
    ],
)
