load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "base_test",
    srcs = ["base_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
    ],
)
