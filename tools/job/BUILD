load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "job",
    srcs = [
        "job_file.cc",
        "job_folder.cc",
        "services.cc",
    ],
    hdrs = [
        "job_file.h",
        "job_folder.h",
        "services.h",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//ps/base",
        "//ps/plan",
        "//ps/wire:keys",
        "//ps/wire:transport",
        "//third_party:json",
        "//tools/engine:environment",
    ],
)

rowhouse_library(
    name = "submission",
    srcs = [
        "batch_script.cc",
        "manifests.cc",
    ],
    hdrs = [
        "batch_script.h",
        "manifests.h",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = [
        ":job",
        "//ps/base",
        "//third_party:sodium",
    ],
)
