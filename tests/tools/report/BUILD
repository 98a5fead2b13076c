load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "report_test",
    srcs = [
        "partition_command_test.cc",
        "report_test.cc",
    ],
    deps = [
        "//tests/support",
        "//tests/support:process",
        "//tools/report",
        "//worker/data",
    ],
)
