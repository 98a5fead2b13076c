load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "reader_test",
    srcs = ["reader_test.cc"],
    deps = [
        "//tests/support",
        "//worker/reader",
    ],
)
