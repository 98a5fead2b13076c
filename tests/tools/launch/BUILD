load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "supervisor_test",
    srcs = ["supervisor_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tools/launch",
    ],
)
