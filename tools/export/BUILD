load("//:rules.bzl", "rowhouse_library")

rowhouse_library(
    name = "snapshot_model",
    srcs = ["snapshot_model.cc"],
    hdrs = ["snapshot_model.h"],
    visibility = ["//tools/cli:__pkg__"],
    deps = [
        "//models/export",
        "//models/export:saved_net",
        "//models/tagspace",
        "//ps/snapshot:gathered",
        "//ps/table",
        "//worker/data:id_files",
        "//worker/data:shape",
        "//worker/federated:provenance",
    ],
)
