load("//:rules.bzl", "rowhouse_binary", "rowhouse_library")

rowhouse_library(
    name = "calls",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    deps = [
        "//models:families",
        "//models/click:family",
        "//models/export",
        "//ps/base",
        "//ps/embedded",
        "//third_party:json",
        "//tools/cli:log",
        "//tools/cli:version",
        "//worker/data/click",
        "//worker/job",
    ],
    alwayslink = True,
)

# What the Python package loads with ctypes.
rowhouse_binary(
    name = "librowhouse.so",
    linkopts = ["-Wl,--version-script=$(location exports.lds)"],
    linkshared = True,
    deps = [
        "exports.lds",
        ":calls",
    ],
)
