load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "exchange_test",
    srcs = [
        "staged_update_test.cc",
        "exchange_test.cc",
    ],
    deps = [
        "//ps/table",
        "//tests/support",
        "//tests/support:network",
    ],
)
