load("//:rules.bzl", "rowhouse_binary")

rowhouse_binary(
    name = "factorization_machine",
    srcs = ["factorization_machine.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = ["//ps/client"],
)
