load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "log_test",
    srcs = ["log_test.cc"],
    data = glob(["format_1/**"]),
    deps = [
        "//ps/base",
        "//ps/disk",
        "//ps/log",
        "//ps/table",
        "//tests/ps/snapshot:workload",
        "//tests/support",
    ],
)
