load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "reference",
    testonly = True,
    srcs = [
        "plain_resnet.cc",
        "reference.cc",
    ],
    hdrs = [
        "plain_resnet.h",
        "reference.h",
    ],
    # Eigen needs inlining to be quick enough, and no more.
    copts = ["-O1"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//models:model",
        "//models/nn",
        "//models/nn:architecture",
        "//ps/base",
        "//third_party:eigen",
    ],
)

rowhouse_test(
    name = "net_test",
    srcs = [
        "net_test.cc",
        "resnet_test.cc",
        "saved_net_test.cc",
    ],
    data = glob(["version_1/**"]),
    # Threads that spin would hold up the tests that run beside this one, and so themselves.
    env = {"OMP_WAIT_POLICY": "passive"},
    deps = [
        ":reference",
        "//models:family",
        "//models/export:saved_net",
        "//models/export:tagger",
        "//models/nn",
        "//tests/models/export:failing_disk",
        "//tests/support",
        "//tests/support:instruction_sets",
        "//tests/support:save_net",
    ],
)
