load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "click",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    # For the loops over the bytes of a line.
    copts = ["-fvect-cost-model=dynamic"],
    deps = [
        "//models:family",
        "//models:model",
        "//models/click:columns",
        "//models/text",
        "//ps/base",
        "//third_party:fmt",
        "//third_party:glog",
        "//worker/data",
    ],
)
