load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "endpoint_test",
    srcs = ["endpoint_test.cc"],
    deps = [
        "//ps/wire:transport",
        "//tests/support",
    ],
)
