load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "strategy_test",
    srcs = ["strategy_test.cc"],
    deps = [
        "//tests/support:network",
        "//worker:trainer",
        "//worker/store",
    ],
)
