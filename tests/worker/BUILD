load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "worker_test",
    srcs = [
        "strategy_test.cc",
        "threads_test.cc",
    ],
    deps = [
        "//tests/support",
        "//tests/support:network",
        "//worker:trainer",
        "//worker/store",
        "//worker/threads",
    ],
)
