load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "arguments_test",
    srcs = ["arguments_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tools/cli:command",
        "//tools/cli:program",
    ],
)
