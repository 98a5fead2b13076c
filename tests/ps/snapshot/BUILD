load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "workload",
    testonly = True,
    srcs = ["workload.cc"],
    hdrs = ["workload.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//ps/base",
        "//ps/plan",
        "//ps/table",
    ],
)

rowhouse_test(
    name = "snapshot_test",
    srcs = [
        "format_test.cc",
        "gathered_test.cc",
        "snapshots_test.cc",
        "trouble_test.cc",
    ],
    data = glob(["format_1/**"]),
    deps = [
        ":workload",
        "//ps/base",
        "//ps/snapshot",
        "//tests/support",
        "//tests/support:faulty_disk",
        "//third_party:rocksdb",
    ],
)
