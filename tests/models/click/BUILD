load("//:rules.bzl", "rowhouse_test")

rowhouse_test(
    name = "click_test",
    srcs = [
        "click_test.cc",
        "columns_test.cc",
    ],
    deps = [
        "//models/click",
        "//models/click:family",
        "//ps/base",
        "//tests/support",
        "//tests/support:instruction_sets",
        "//worker/data/click",
    ],
)
