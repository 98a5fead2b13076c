load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "pass_test",
    srcs = ["pass_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//worker/data:pass",
        "//worker/data:row_cache",
    ],
)

rowhouse_test(
    name = "readers_test",
    srcs = ["readers_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//worker/data:line_reader",
        "//worker/data:text_reader",
    ],
)

rowhouse_test(
    name = "dataset_test",
    srcs = ["dataset_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tests/support:process",
        "//worker/data:dataset",
        "//worker/data:prepare",
    ],
)
