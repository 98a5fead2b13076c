load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "support",
    testonly = True,
    hdrs = [
        "any_client.h",
        "client_support.h",
    ],
    deps = [
        "//ps/base",
        "//ps/embedded",
        "//ps/wire",
        "//tests/support",
        "//tests/support:server_thread",
    ],
)

rowhouse_test(
    name = "tables_test",
    srcs = [
        "checkpoint_test.cc",
        "managing_test.cc",
        "search_test.cc",
        "step_test.cc",
    ],
    data = glob(["format_1/**"]),
    deps = [":support"],
)

rowhouse_test(
    name = "process_test",
    srcs = ["process_test.cc"],
    deps = [
        ":support",
        "//tests/tools/cli:serve_process",
    ],
)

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
        ":support",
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
