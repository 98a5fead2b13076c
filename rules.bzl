"""The project's C++ rules: Bazel's own, with one set of compiler options."""

COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    "-Werror",
    # Equal bytes: only a multiply-add that the source spells out may be fused.
    "-ffp-contract=off",
    "-fno-math-errno",
]

def rowhouse_library(name, copts = [], **attributes):
    native.cc_library(name = name, copts = COPTS + copts, **attributes)

def rowhouse_binary(name, copts = [], **attributes):
    native.cc_binary(name = name, copts = COPTS + copts, **attributes)

def rowhouse_test(name, deps = [], **attributes):
    """A GoogleTest program. Its own code is left unoptimised, which halves its build time."""
    native.cc_test(
        name = name,
        copts = COPTS + ["-O0", "-U_FORTIFY_SOURCE"],
        deps = deps + ["//third_party:gtest"],
        **attributes
    )
