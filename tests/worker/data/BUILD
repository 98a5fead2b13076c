load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "filling_disk",
    testonly = True,
    hdrs = ["filling_disk.h"],
    deps = ["//ps/base"],
)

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
        "//worker/data",
    ],
)

rowhouse_test(
    name = "readers_test",
    srcs = [
        "layouts_test.cc",
        "line_reader_test.cc",
        "readers_test.cc",
        "replaced.h",
        "word_vectors_test.cc",
    ],
    deps = [
        ":gzip",
        "//ps/base",
        "//tests/support",
        "//third_party:json",
        "//worker/data",
    ],
)

rowhouse_test(
    name = "dataset_test",
    srcs = ["dataset_test.cc"],
    deps = [
        ":filling_disk",
        ":gzip",
        "//ps/base",
        "//tests/support",
        "//tests/support:process",
        "//worker/data",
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
        "//worker/data",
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
        "augment_test.cc",
        "cifar_test.cc",
        "load_files.h",
        "numbers_test.cc",
        "partition_test.cc",
    ],
    deps = [
        ":filling_disk",
        ":gzip",
        "//models:family",
        "//ps/base",
        "//tests/support",
        "//worker/data",
    ],
)
