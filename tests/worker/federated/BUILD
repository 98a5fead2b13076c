load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "federation_test",
    srcs = ["federation_test.cc"],
    deps = [
        "//ps/base",
        "//ps/wire",
        "//tests/support",
        "//worker/driver",
        "//worker/federated",
    ],
)
