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

rowhouse_library(
    name = "shortcuts",
    hdrs = ["shortcuts.h"],
    visibility = ["//:__subpackages__"],
    deps = [":model"],
)
