load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "network",
    testonly = True,
    srcs = ["network.cc"],
    hdrs = ["network.h"],
    # Eigen needs inlining to be quick enough, and no more.
    copts = ["-O1"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//models:model",
        "//models/tagspace",
        "//ps/base",
        "//third_party:eigen",
    ],
)

rowhouse_library(
    name = "runner",
    testonly = True,
    hdrs = ["runner.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        ":network",
        "//ps/base",
        "//third_party:gtest",
    ],
)

rowhouse_test(
    name = "tagspace_test",
    srcs = [
        "bag_test.cc",
        "tagspace_test.cc",
    ],
    deps = [
        ":network",
        ":runner",
        "//models/tagspace",
        "//models/text",
        "//ps/base",
        "//tests/support",
        "//tests/support:instruction_sets",
    ],
)
