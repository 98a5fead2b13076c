load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "job_test",
    srcs = ["job_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tests/support:process",
        "//worker/job",
    ],
)
