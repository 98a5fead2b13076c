load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "model",
    hdrs = ["model.h"],
    visibility = ["//visibility:public"],
    deps = [
        "//ps/base",
        "//ps/table:spec",
    ],
)
