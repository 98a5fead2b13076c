load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "train",
    srcs = [
        "benchmark_log.cc",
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
        "//models/export",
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
