load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "bench_test",
    srcs = ["bench_test.cc"],
    data = ["//tools/bench:zmq_floor"],
    deps = [
        "//tests/support",
        "//tests/support:process",
        "//tools/bench:workload",
    ],
)
