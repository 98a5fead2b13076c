load("//:rules.bzl", "rowhouse_binary")

rowhouse_binary(
    name = "tagspace_bench",
    srcs = ["tagspace_bench.cc"],
    deps = [
        "//models/tagspace",
        "//ps/base",
        "//third_party:benchmark",
        "//third_party:highway",
    ],
)
