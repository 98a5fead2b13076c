load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "connection_test",
    srcs = ["connection_test.cc"],
    deps = [
        "//ps/client",
        "//tests/support:server_thread",
    ],
)

rowhouse_test(
    name = "client_test",
    srcs = ["client_test.cc"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//tests/support",
        "//tests/support:server_thread",
    ],
)

rowhouse_test(
    name = "load_test",
    srcs = ["load_test.cc"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//tests/tools/cli:serve_process",
        "//tools/bench:meter",
    ],
)

rowhouse_test(
    name = "huge_table_test",
    srcs = ["huge_table_test.cc"],
    tags = ["manual"],
    deps = [
        "//ps/client",
        "//tests/tools/cli:serve_process",
    ],
)
