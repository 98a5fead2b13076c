load("//:rules.bzl", "rowhouse_library")

# Client::Embedded. It is apart from //ps/client, whose users need no RocksDB.
rowhouse_library(
    name = "embedded",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    visibility = ["//visibility:public"],
    deps = [
        "//ps/base",
        "//ps/client",
        "//ps/server",
        "//ps/snapshot",
        "//ps/table",
        "//third_party:glog",
    ],
)
