load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "arguments_test",
    srcs = ["arguments_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tools/cli:command",
        "//tools/cli:program",
    ],
)

rowhouse_test(
    name = "infer_predict_test",
    srcs = ["infer_predict_test.cc"],
    deps = [
        "//models/export",
        "//ps/base",
        "//tests/models/export:saving",
        "//tests/support",
        "//tests/support:process",
    ],
)

rowhouse_test(
    name = "launch_test",
    srcs = ["launch_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tests/support:process",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "program_test",
    srcs = ["program_test.cc"],
    deps = [
        "//tests/support",
        "//tests/support:process",
    ],
)
