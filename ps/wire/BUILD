load("//:rules.bzl", "flatbuffers_header", "rowhouse_library")

package(default_visibility = [
    "//ps:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

flatbuffers_header(
    name = "generate_messages",
    schema = "messages.fbs",
)

flatbuffers_header(
    name = "generate_shared_memory",
    object_api = True,
    schema = "shared_memory.fbs",
)

rowhouse_library(
    name = "wire",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]) + [
        "messages_generated.h",
        "shared_memory_generated.h",
    ],
    deps = [
        "//ps/base",
        "//ps/snapshot:command",
        "//ps/table",
        "//ps/table:spec",
        "//third_party:flatbuffers",
        "//third_party:fmt",
        "//third_party:zeromq",
    ],
)
