load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "privacy_test",
    srcs = [
        "accountant_test.cc",
        "kernels_test.cc",
        "ledger_test.cc",
        "poisson_feed_test.cc",
        "private_model_test.cc",
        "secure_sum_test.cc",
    ],
    data = ["format_1/privacy_0.json"],
    deps = [
        "//models:family",
        "//ps/base",
        "//tests/support",
        "//tests/support:instruction_sets",
        "//worker/federated/privacy",
    ],
)
