load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "metrics_test",
    srcs = [
        "metrics_test.cc",
        "watch_test.cc",
    ],
    deps = [
        "//ps/client",
        "//ps/server",
        "//tests/cluster",
        "//tests/support",
        "//tests/tools/cli:serve_process",
        "//third_party:json",
        "//tools/inspect",
        "//tools/metrics",
    ],
)
