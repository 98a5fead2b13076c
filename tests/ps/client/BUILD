load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "connection_test",
    srcs = ["connection_test.cc"],
    deps = [
        "//ps/client:connection",
        "//tests/support:server_thread",
    ],
)
