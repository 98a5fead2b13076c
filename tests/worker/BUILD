load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "worker_test",
    srcs = [
        "strategy_test.cc",
        "threads_test.cc",
    ],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tests/support:network",
        "//worker:trainer",
        "//worker/store",
        "//worker/threads",
    ],
)

rowhouse_test(
    name = "traffic_test",
    srcs = ["traffic_test.cc"],
    deps = [
        "//worker:trainer",
        "//worker/driver",
        "//worker/strategy",
    ],
)
