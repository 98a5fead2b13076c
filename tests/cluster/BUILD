load("//:rules.bzl", "rowhouse_library", "rowhouse_test")

rowhouse_library(
    name = "cluster",
    testonly = True,
    srcs = ["cluster.cc"],
    hdrs = ["cluster.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//ps/base",
        "//tests/support",
        "//tests/support:process",
    ],
)

rowhouse_test(
    name = "failure_test",
    srcs = ["failure_test.cc"],
    deps = [":cluster"],
)

rowhouse_test(
    name = "strategy_test",
    srcs = ["strategy_test.cc"],
    deps = [
        ":cluster",
        "//ps/base",
        "//ps/client",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "train_test",
    srcs = [
        "old_data_test.cc",
        "saved_bag_test.cc",
        "train_test.cc",
    ],
    data = glob([
        "format_1/partitioned/**",
        "format_1/prepared/**",
    ]),
    deps = [
        ":cluster",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "keys_test",
    srcs = ["keys_test.cc"],
    deps = [":cluster"],
)

rowhouse_library(
    name = "durable_job",
    testonly = True,
    srcs = ["durable_job.cc"],
    hdrs = ["durable_job.h"],
    deps = [
        ":cluster",
        "//ps/base",
    ],
)

rowhouse_test(
    name = "kill_test",
    srcs = ["kill_test.cc"],
    deps = [
        ":durable_job",
        "//ps/base",
    ],
)

rowhouse_test(
    name = "resume_test",
    srcs = ["resume_test.cc"],
    data = glob(["format_1/**"]),
    deps = [
        ":durable_job",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "serve_test",
    srcs = [
        "durable_test.cc",
        "serve_test.cc",
    ],
    data = glob(["format_1/serve/**"]),
    deps = [
        ":cluster",
        "//ps/client",
        "//tests/support",
        "//tests/tools/cli:serve_process",
    ],
)

rowhouse_test(
    name = "auto_test",
    srcs = ["auto_test.cc"],
    deps = [
        ":cluster",
        "//ps/base",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "tagging_test",
    srcs = [
        "going_on_test.cc",
        "tagging.h",
        "tagging_test.cc",
    ],
    data = glob(["format_1/auto/**"]),
    deps = [
        ":cluster",
        "//ps/base",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "federated_test",
    srcs = [
        "federated.h",
        "federated_test.cc",
        "privacy_test.cc",
    ],
    deps = [
        ":cluster",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "job_test",
    srcs = [
        "job.h",
        "job_folder_test.cc",
        "job_test.cc",
    ],
    data = glob(["format_*/job/**"]),
    deps = [
        ":cluster",
        "//ps/base",
        "//tests/models/export:failing_disk",
        "//tests/support",
        "//third_party:json",
        "//tools/job",
    ],
)

rowhouse_test(
    name = "traffic_test",
    srcs = ["traffic_test.cc"],
    deps = [
        ":cluster",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "readers_test",
    srcs = ["readers_test.cc"],
    deps = [
        ":cluster",
        "//ps/base",
    ],
)

rowhouse_test(
    name = "engines_test",
    srcs = [
        "engine_variables_test.cc",
        "engines_test.cc",
        "submission_test.cc",
    ],
    deps = [
        ":cluster",
        "//ps/base",
        "//tests/support",
        "//third_party:json",
        "//tools/engine",
    ],
)

rowhouse_test(
    name = "matrix_test",
    srcs = ["matrix_test.cc"],
    deps = [
        ":cluster",
        "//ps/base",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "provenance_test",
    srcs = ["provenance_test.cc"],
    data = glob(["format_*/dp*/**"]) + ["format_1/rows.csv"],
    deps = [
        ":cluster",
        "//third_party:json",
    ],
)

rowhouse_test(
    name = "surroundings_test",
    srcs = [
        "address_test.cc",
        "ulimit_test.cc",
    ],
    data = ["//tests/support:fake_resolver.so"],
    deps = [
        ":cluster",
        "//ps/client",
        "//tests/support",
        "//tests/support:relay",
    ],
)
