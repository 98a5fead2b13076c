load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "gzip",
    testonly = True,
    hdrs = ["gzip.h"],
    deps = [
        "//third_party:glog",
        "//third_party:zlib",
    ],
)

rowhouse_test(
    name = "pass_test",
    srcs = ["pass_test.cc"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//worker/data:pass",
        "//worker/data:row_cache",
    ],
)

rowhouse_test(
    name = "readers_test",
    srcs = ["readers_test.cc"],
    deps = [
        ":gzip",
        "//ps/base",
        "//tests/support",
        "//worker/data:line_reader",
        "//worker/data:text_reader",
        "//worker/data:untagged_reader",
    ],
)

rowhouse_test(
    name = "dataset_test",
    srcs = ["dataset_test.cc"],
    deps = [
        ":gzip",
        "//ps/base",
        "//tests/support",
        "//tests/support:process",
        "//worker/data:dataset",
        "//worker/data:prepare",
    ],
)

rowhouse_library(
    name = "fuzz_target",
    testonly = True,
    srcs = ["fuzz_target.cc"],
    hdrs = ["fuzz_target.h"],
    deps = [
        ":gzip",
        "//ps/base",
        "//worker/data:id_files",
        "//worker/data:text_reader",
        "//worker/data:untagged_reader",
    ],
)

rowhouse_test(
    name = "fuzz_test",
    srcs = ["fuzz_test.cc"],
    deps = [
        ":fuzz_target",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_test(
    name = "numbers_test",
    srcs = [
        "cifar_test.cc",
        "numbers_test.cc",
        "partition_test.cc",
    ],
    deps = [
        ":gzip",
        "//ps/base",
        "//tests/support",
        "//worker/data:augment",
        "//worker/data:numbers",
        "//worker/data:partition",
        "//worker/data:partition_files",
        "//worker/data:shape",
    ],
)
