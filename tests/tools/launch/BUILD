load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "supervisor_test",
    srcs = ["supervisor_test.cc"],
    deps = [
        "//tests/support",
        "//tools/launch:supervisor",
    ],
)
