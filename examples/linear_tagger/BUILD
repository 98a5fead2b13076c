load("//:rules.bzl", "rowhouse_binary", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

filegroup(
    name = "sources",
    srcs = glob(["*.cc", "*.h"]),
)

rowhouse_library(
    name = "linear_tagger",
    hdrs = glob(["*.h"]),
    deps = [
        "//models:model",
        "//models/export:plain_family",
    ],
)

rowhouse_binary(
    name = "rowhouse",
    srcs = ["main.cc"],
    deps = [
        ":linear_tagger",
        "//models:families",
        "//tools/cli",
    ],
)
