load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "tier_test",
    srcs = ["tier_test.cc"],
    data = glob(["format_4/**"]),
    deps = [
        "//ps/base",
        "//ps/disk",
        "//ps/snapshot",
        "//ps/table",
        "//tests/ps/snapshot:workload",
        "//tests/support",
    ],
)
