load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "table_test",
    srcs = [
        "limits_test.cc",
        "optimizer_test.cc",
        "retention_test.cc",
        "table_test.cc",
    ],
    deps = [
        "//ps/base",
        "//ps/plan",
        "//ps/table",
        "//tests/support",
        "//tests/support:instruction_sets",
    ],
)
