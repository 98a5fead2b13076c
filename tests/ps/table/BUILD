load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "table_test",
    srcs = ["table_test.cc"],
    deps = [
        "//ps/table",
        "//tests/support",
    ],
)
