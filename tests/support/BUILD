load("//:rules.bzl", "rowhouse_binary", "rowhouse_library")

package(
    default_testonly = True,
    default_visibility = ["//tests:__subpackages__"],
)

rowhouse_library(
    name = "support",
    srcs = ["files.cc"],
    hdrs = [
        "errors.h",
        "files.h",
    ],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "faulty_disk",
    srcs = ["faulty_disk.cc"],
    hdrs = ["faulty_disk.h"],
    deps = [
        "//ps/base",
        "//third_party:rocksdb",
    ],
)

rowhouse_library(
    name = "instruction_sets",
    hdrs = ["instruction_sets.h"],
    deps = [
        "//third_party:gtest",
        "//third_party:highway",
    ],
)

rowhouse_library(
    name = "process",
    srcs = [
        "leash.cc",
        "process.cc",
    ],
    hdrs = [
        "leash.h",
        "process.h",
    ],
    data = ["//:rowhouse"],
    deps = [
        "//ps/base",
        "//tools/launch",
    ],
)

rowhouse_library(
    name = "network",
    srcs = ["network.cc"],
    hdrs = ["network.h"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/server",
        "//ps/wire",
    ],
)

rowhouse_library(
    name = "server_thread",
    hdrs = ["server_thread.h"],
    deps = [
        "//ps/base",
        "//ps/server",
        "//ps/wire",
        "//tools/launch",
    ],
)

rowhouse_library(
    name = "relay",
    srcs = ["relay.cc"],
    hdrs = ["relay.h"],
    deps = ["//ps/base"],
)

rowhouse_binary(
    name = "fake_resolver.so",
    srcs = ["fake_resolver.cc"],
    linkopts = ["-ldl"],
    linkshared = True,
)

rowhouse_library(
    name = "flag_spelling",
    srcs = ["flag_spelling.cc"],
    deps = ["//ps/base"],
    alwayslink = True,
)

rowhouse_library(
    name = "save_net",
    hdrs = ["save_net.h"],
    deps = ["//models/export:saved_net"],
)
