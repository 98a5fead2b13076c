load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "text_test",
    srcs = ["text_test.cc"],
    deps = [
        "//models/text",
        "//ps/base",
        "//tests/support",
    ],
)
