load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "factorization_machine_test",
    srcs = ["factorization_machine_test.cc"],
    data = ["//examples:factorization_machine"],
    deps = [
        "//ps/base",
        "//ps/client:inspect",
        "//tests/tools/cli:serve_process",
    ],
)
