load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "saving",
    testonly = True,
    hdrs = ["saving.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//models/export",
        "//tests/models/tagspace:network",
    ],
)

rowhouse_library(
    name = "failing_disk",
    testonly = True,
    hdrs = ["failing_disk.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//ps/base"],
)

rowhouse_test(
    name = "export_test",
    srcs = ["export_test.cc"],
    data = glob(["version_1/**"]),
    deps = [
        ":failing_disk",
        ":saving",
        "//models/export",
        "//ps/base",
        "//tests/support",
    ],
)

rowhouse_test(
    name = "tagger_test",
    srcs = [
        "calibration_test.cc",
        "tagger_test.cc",
    ],
    data = glob([
        "version_1_bag/**",
        "version_2*/**",
    ]),
    deps = [
        ":saving",
        "//models:family",
        "//models/export",
        "//models/export:tagger",
        "//models/text",
        "//ps/base",
        "//tests/support",
    ],
)
