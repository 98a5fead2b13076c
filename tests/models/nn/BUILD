load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "reference",
    testonly = True,
    srcs = ["reference.cc"],
    hdrs = ["reference.h"],
    # Eigen needs inlining to be quick enough, and no more.
    copts = ["-O1"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//models/nn",
        "//ps/base",
        "//third_party:eigen",
    ],
)

rowhouse_test(
    name = "net_test",
    srcs = [
        "net_test.cc",
        "saved_net_test.cc",
    ],
    data = glob(["version_1/**"]),
    deps = [
        ":reference",
        "//models:shortcuts",
        "//models/export",
        "//models/export:saved_net",
        "//models/export:tagger",
        "//models/nn",
        "//ps/base",
        "//tests/models/export:failing_disk",
        "//tests/support",
        "//third_party:highway",
    ],
)
