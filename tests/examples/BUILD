load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "examples_test",
    srcs = [
        "factorization_machine_test.cc",
        "linear_tagger_test.cc",
    ],
    data = [
        "//examples:factorization_machine",
        "//examples/linear_tagger:rowhouse",
    ],
    deps = [
        "//examples/linear_tagger",
        "//ps/base",
        "//ps/client",
        "//tests/support",
        "//tests/support:process",
        "//tests/tools/cli:serve_process",
    ],
)
