load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//examples:__pkg__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "row_cache",
    srcs = ["row_cache.cc"],
    hdrs = ["row_cache.h"],
    deps = [
        "//models:model",
        "//ps/base",
    ],
)

rowhouse_library(
    name = "pass",
    srcs = [
        "batch.cc",
        "pass.cc",
    ],
    hdrs = [
        "batch.h",
        "divide_up.h",
        "feed.h",
        "pass.h",
    ],
    deps = [
        ":row_cache",
        "//models:model",
        "//ps/base",
    ],
)

rowhouse_library(
    name = "line_reader",
    srcs = [
        "byte_reader.cc",
        "encoding.cc",
        "line_reader.cc",
    ],
    hdrs = [
        "byte_reader.h",
        "encoding.h",
        "line_reader.h",
    ],
    deps = [
        "//models/text",
        "//ps/base",
        "//third_party:glog",
        "//third_party:zlib",
    ],
)

rowhouse_library(
    name = "input_files",
    srcs = ["input_files.cc"],
    hdrs = ["input_files.h"],
    visibility = [
        "//tests/worker/data:__pkg__",
        "//tools:__subpackages__",
    ],
    deps = [
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "id_files",
    srcs = [
        "id_files.cc",
        "vocab_files.cc",
    ],
    hdrs = [
        "id_files.h",
        "vocab_files.h",
    ],
    visibility = [
        "//tests/worker/data:__pkg__",
        "//tools/export:__pkg__",
    ],
    deps = [
        ":input_files",
        ":line_reader",
        "//models/text",
        "//models:model",
        "//ps/base",
        "//third_party:json",
    ],
)

rowhouse_library(
    name = "formats",
    srcs = [
        "columns.cc",
        "csv_reader.cc",
        "fasttext_rows.cc",
        "formats.cc",
        "json_fields.cc",
        "json_rows.cc",
        "line_queue.cc",
        "table_layout.cc",
        "table_rows.cc",
    ],
    hdrs = [
        "columns.h",
        "csv_reader.h",
        "fasttext_rows.h",
        "formats.h",
        "json_fields.h",
        "json_rows.h",
        "line_queue.h",
        "row_source.h",
        "table_layout.h",
        "table_rows.h",
        "text_format.h",
    ],
    visibility = ["//tests/worker/data:__pkg__"],
    deps = [
        ":input_files",
        ":line_reader",
        "//models/text",
        "//ps/base",
        "//third_party:glog",
        "//third_party:json",
    ],
)

rowhouse_library(
    name = "text_reader",
    srcs = ["text_reader.cc"],
    hdrs = ["text_reader.h"],
    visibility = ["//tests/worker/data:__pkg__"],
    deps = [
        ":formats",
        ":input_files",
        "//models/text",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "untagged_reader",
    srcs = ["untagged_reader.cc"],
    hdrs = ["untagged_reader.h"],
    deps = [
        ":formats",
        ":input_files",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "training_rows",
    srcs = ["training_rows.cc"],
    hdrs = ["training_rows.h"],
    deps = [
        ":augment",
        ":pass",
    ],
)

rowhouse_library(
    name = "dataset",
    srcs = [
        "corpus.cc",
        "dataset.cc",
    ],
    hdrs = [
        "corpus.h",
        "dataset.h",
    ],
    deps = [
        ":formats",
        ":id_files",
        ":input_files",
        ":row_cache",
        ":text_reader",
        "//models/nn:config",
        "//models/text",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "prepare",
    srcs = ["prepare.cc"],
    hdrs = ["prepare.h"],
    deps = [
        ":dataset",
        ":id_files",
        ":input_files",
        "//ps/base",
    ],
)

rowhouse_library(
    name = "shape",
    srcs = ["shape.cc"],
    hdrs = ["shape.h"],
    visibility = ["//:__subpackages__"],
    deps = [
        ":dataset",
        "//ps/base:settings",
    ],
)

rowhouse_library(
    name = "numbers",
    srcs = [
        "cifar.cc",
        "idx.cc",
        "label_column.cc",
        "label_column.h",
        "number_csv.cc",
        "number_csv.h",
        "number_files.cc",
        "number_table.cc",
        "numbers.cc",
        "parse_number.cc",
    ],
    hdrs = [
        "cifar.h",
        "idx.h",
        "number_files.h",
        "number_table.h",
        "numbers.h",
        "parse_number.h",
    ],
    deps = [
        ":dataset",
        ":formats",
        ":input_files",
        ":line_reader",
        ":row_cache",
        "//models/nn:config",
        "//models/text",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "partition",
    srcs = [
        "dirichlet.cc",
        "dirichlet.h",
        "partition.cc",
    ],
    hdrs = ["partition.h"],
    deps = [
        ":row_cache",
        "//ps/base",
        "//third_party:glog",
    ],
)

rowhouse_library(
    name = "partition_files",
    srcs = ["partition_files.cc"],
    hdrs = ["partition_files.h"],
    deps = [
        ":dataset",
        ":id_files",
        ":numbers",
        "//ps/base",
        "//third_party:json",
    ],
)

rowhouse_library(
    name = "augment",
    srcs = ["augment.cc"],
    hdrs = ["augment.h"],
    deps = [
        "//models/nn:config",
        "//ps/base",
        "//third_party:glog",
    ],
)
