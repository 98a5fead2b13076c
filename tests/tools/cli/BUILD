load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_test(
    name = "arguments_test",
    srcs = ["arguments_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tools/cli",
    ],
)

rowhouse_test(
    name = "infer_predict_test",
    srcs = [
        "command_test.h",
        "infer_predict_test.cc",
        "net_commands_test.cc",
    ],
    deps = [
        "//models/export",
        "//models/export:onnx",
        "//models/export:saved_net",
        "//ps/base",
        "//tests/models/export:saving",
        "//tests/support",
        "//tests/support:process",
        "//tests/support:save_net",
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
    srcs = [
        "demo_test.cc",
        "program_test.cc",
    ],
    deps = [
        "//tests/support",
        "//tests/support:process",
    ],
)

rowhouse_library(
    name = "serve_process",
    testonly = True,
    hdrs = ["serve_process.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//tests/support:process"],
)

rowhouse_test(
    name = "serve_inspect_test",
    srcs = ["serve_inspect_test.cc"],
    deps = [
        ":serve_process",
        "//models/export",
        "//ps/client",
        "//tests/models/export:saving",
        "//tests/support",
    ],
)

rowhouse_test(
    name = "snapshot_commands_test",
    srcs = ["snapshot_commands_test.cc"],
    deps = [
        "//models/export",
        "//models/tagspace",
        "//ps/base",
        "//ps/snapshot",
        "//tests/support",
        "//tests/support:process",
    ],
)

rowhouse_test(
    name = "console_test",
    srcs = ["console_test.cc"],
    deps = [
        "//tests/support",
        "//tests/support:process",
    ],
)
