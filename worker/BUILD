load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_job_state",
    object_api = True,
    schema = "job_state.fbs",
)

rowhouse_library(
    name = "trainer",
    srcs = glob(["*.cc"]),
    hdrs = glob(
        ["*.h"],
        exclude = ["task.h"],
    ) + ["job_state_generated.h"],
    deps = [
        "//models:family",
        "//models:model",
        "//ps/base",
        "//ps/client",
        "//ps/snapshot",
        "//ps/table",
        "//ps/table:spec",
        "//ps/wire",
        "//third_party:flatbuffers",
        "//third_party:glog",
        "//worker/data",
        "//worker/store",
        "//worker/strategy",
    ],
)

rowhouse_library(
    name = "task",
    hdrs = ["task.h"],
)
