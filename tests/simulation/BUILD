load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

package(default_testonly = True)

rowhouse_library(
    name = "world",
    srcs = ["world.cc"],
    hdrs = ["world.h"],
    deps = [
        "//ps/base",
        "//tests/support:faulty_disk",
        "//tests/support:network",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "job",
    srcs = [
        "job.cc",
        "toy_model.h",
    ],
    hdrs = ["job.h"],
    deps = [
        ":world",
        "//ps/base",
        "//ps/wire",
        "//worker:trainer",
        "//worker/data",
        "//worker/store",
    ],
)

rowhouse_library(
    name = "standalone",
    srcs = [
        "durable.cc",
        "standalone.cc",
    ],
    cold = True,
    hdrs = ["standalone.h"],
    deps = [
        ":world",
        "//ps/snapshot",
        "//ps/table",
    ],
)

rowhouse_library(
    name = "tables",
    srcs = [
        "checkpoints.cc",
        "simulated_client.h",
        "verbs.cc",
    ],
    hdrs = ["tables.h"],
    cold = True,
    deps = [
        ":world",
        "//ps/client",
    ],
)

rowhouse_test(
    name = "simulation_test",
    srcs = ["simulation_test.cc"],
    deps = [
        ":job",
        ":standalone",
        ":tables",
        "//third_party:glog",
    ],
)
