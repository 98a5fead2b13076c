load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "reader_test",
    srcs = ["reader_test.cc"],
    deps = [
        "//ps/base",
        "//ps/wire",
        "//tests/support",
        "//worker/reader",
    ],
)
