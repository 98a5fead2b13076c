load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "environment",
    srcs = ["environment.cc"],
    hdrs = ["environment.h"],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "engine",
    srcs = [
        "engine.cc",
        "engines.h",
        "indexed_job.cc",
        "open_mpi.cc",
        "paddle.cc",
        "slurm.cc",
        "slurm_lists.cc",
    ],
    hdrs = [
        "engine.h",
        "slurm_lists.h",
    ],
    deps = [
        ":environment",
        "//ps/base",
        "//ps/wire:transport",
        "//third_party/pmix",
        "//tools/launch:port",
    ],
)
