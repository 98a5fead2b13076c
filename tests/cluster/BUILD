load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "cluster",
    testonly = True,
    srcs = ["cluster.cc"],
    hdrs = ["cluster.h"],
    deps = [
        "//tests/support",
        "//tests/support:process",
    ],
)

rowhouse_test(
    name = "failure_test",
    srcs = ["failure_test.cc"],
    deps = [":cluster"],
)

rowhouse_test(
    name = "strategy_test",
    srcs = ["strategy_test.cc"],
    deps = [
        ":cluster",
        "//ps/client:inspect",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "train_test",
    srcs = ["train_test.cc"],
    deps = [
        ":cluster",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "keys_test",
    srcs = ["keys_test.cc"],
    deps = [":cluster"],
)

rowhouse_test(
    name = "saved_bag_test",
    srcs = ["saved_bag_test.cc"],
    deps = [":cluster"],
)

rowhouse_test(
    name = "auto_test",
    srcs = ["auto_test.cc"],
    deps = [
        ":cluster",
        "//third_party:json",
    ],
)
