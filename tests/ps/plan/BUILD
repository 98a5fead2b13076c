load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "plan_test",
    srcs = ["plan_test.cc"],
    deps = [
        "//ps/base",
        "//ps/plan",
    ],
)
