load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "base_test",
    srcs = ["base_test.cc"],
    deps = [
        "//ps/base",
        "//ps/base:pages",
        "//tests/support",
    ],
)
