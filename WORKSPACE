# For Bazel 4 to 6. Later ones read MODULE.bazel instead.
workspace(name = "rowhouse")

# Bazel downloads these three unless told otherwise. The shim forwards to the built-in rules, so a
# build needs no network.
[local_repository(
    name = name,
    path = "third_party/bazel_shim",
) for name in [
    "remote_coverage_tools",
    "rules_cc",
    "rules_java",
]]
