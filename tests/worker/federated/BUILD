load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "federation_test",
    srcs = ["federation_test.cc"],
    deps = [
        "//ps/wire:codec",
        "//tests/support",
        "//worker/federated:participant",
        "//worker/federated:scheduler",
        "//worker/federated:whole_model",
        "//worker/driver:loopback",
    ],
)
