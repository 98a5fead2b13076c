load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "train",
    srcs = [
        "benchmark_log.cc",
        "progress_bar.cc",
        "progress_bar.h",
        "recorder.cc",
        "recorder.h",
        "run_trainer.cc",
        "summary.cc",
        "trial.cc",
    ],
    hdrs = [
        "benchmark_log.h",
        "options.h",
        "run_trainer.h",
        "summary.h",
        "trial.h",
    ],
    visibility = ["//tools:__subpackages__"],
    deps = [
        "//models:model",
        "//models/export",
        "//models/export:tag_name",
        "//models/tagspace",
        "//ps/base",
        "//ps/base:settings",
        "//ps/client:connection",
        "//third_party:glog",
        "//third_party:json",
        "//worker:save_model",
        "//worker:trainer",
        "//worker/data:dataset",
        "//worker/store",
    ],
)
