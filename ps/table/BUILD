load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

rowhouse_library(
    name = "spec",
    hdrs = [
        "key_set.h",
        "spec.h",
        "view.h",
    ],
    deps = ["//ps/base"],
)

rowhouse_library(
    name = "vector_math",
    srcs = ["vector_math.cc"],
    hdrs = ["vector_math.h"],
    deps = [
        ":kernel_parts",
        ":spec",
    ],
)

rowhouse_library(
    name = "kernel_parts",
    hdrs = ["prefetch.h"],
    textual_hdrs = ["half-inl.h"],
    visibility = ["//visibility:private"],
    deps = ["//ps/base:simd"],
)

rowhouse_library(
    name = "checks",
    srcs = [
        "checks.cc",
        "spec_text.cc",
    ],
    hdrs = [
        "checks.h",
        "spec_text.h",
    ],
    deps = [
        ":spec",
        ":vector_math",
        "//ps/base",
        "//ps/base:settings",
    ],
)

rowhouse_library(
    name = "table",
    srcs = [
        "dense_journal.cc",
        "dense_table.cc",
        "eviction.cc",
        "journal.cc",
        "key_index.cc",
        "keyed_journal.cc",
        "keyed_rows.cc",
        "packed_blocks.cc",
        "sparse_table.cc",
        "table.cc",
        "table_set.cc",
        "update.cc",
    ],
    hdrs = [
        "dense_journal.h",
        "dense_table.h",
        "eviction.h",
        "journal.h",
        "key_index.h",
        "keyed_journal.h",
        "keyed_rows.h",
        "packed_blocks.h",
        "partition.h",
        "recent_pulls.h",
        "row_pool.h",
        "sparse_table.h",
        "table.h",
        "table_set.h",
        "update.h",
    ],
    deps = [
        ":checks",
        ":kernel_parts",
        ":spec",
        ":vector_math",
        "//ps/base",
        "//ps/base:pages",
        "//ps/base:workers",
    ],
)
