load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_test(
    name = "endpoint_test",
    srcs = ["endpoint_test.cc"],
    deps = [
        "//ps/wire",
        "//tests/support",
    ],
)

rowhouse_test(
    name = "bad_message_test",
    srcs = ["bad_message_test.cc"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/table",
        "//ps/wire",
        "//tests/support:server_thread",
    ],
)

rowhouse_library(
    name = "fuzz_target",
    testonly = True,
    srcs = ["fuzz_target.cc"],
    hdrs = ["fuzz_target.h"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/server",
    ],
)

rowhouse_test(
    name = "fuzz_test",
    srcs = ["fuzz_test.cc"],
    deps = [
        ":fuzz_target",
        "//ps/base",
    ],
)

rowhouse_test(
    name = "keys_test",
    srcs = ["keys_test.cc"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/wire",
        "//tests/support",
        "//tests/support:server_thread",
    ],
)
