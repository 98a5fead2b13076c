load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "port",
    srcs = ["port.cc"],
    hdrs = ["port.h"],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "convention",
    hdrs = ["convention.h"],
)

rowhouse_library(
    name = "scratch_folder",
    hdrs = ["scratch_folder.h"],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "supervisor",
    srcs = [
        "child.cc",
        "supervisor.cc",
    ],
    hdrs = [
        "child.h",
        "supervisor.h",
    ],
    deps = [
        ":convention",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "local_job",
    srcs = [
        "job_summary.cc",
        "local_job.cc",
    ],
    hdrs = [
        "job_summary.h",
        "local_job.h",
    ],
    deps = [
        ":port",
        ":scratch_folder",
        ":supervisor",
        "//ps/base",
        "//ps/wire:transport",
        "//third_party:glog",
        "//third_party:json",
    ],
)
