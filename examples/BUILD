load("//:rules.bzl", "rowhouse_binary")

# For the package's copy of the manual, which links to them.
filegroup(
    name = "sources",
    srcs = glob(["*.cc", "*.py", "*.yaml"]) + ["//examples/linear_tagger:sources"],
    visibility = ["//:__pkg__"],
)

rowhouse_binary(
    name = "factorization_machine",
    srcs = ["factorization_machine.cc"],
    visibility = ["//tests/examples:__pkg__"],
    deps = ["//ps/client"],
)
