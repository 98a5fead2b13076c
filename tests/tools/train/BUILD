load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "recorder_test",
    srcs = ["recorder_test.cc"],
    deps = [
        "//tests/support",
        "//tests/support:process",
    ],
)
