"""The project's C++ rules: Bazel's own, with one set of compiler options."""

_COPTS = [
    "-std=c++20",
    "-Wall",
    "-Wextra",
    # Equal bytes: only a multiply-add that the source spells out may be fused.
    "-ffp-contract=off",
    "-fno-math-errno",
    # One set of objects serves the binary and the package's library, which users may link into a
    # shared object. The second option keeps calls as direct as they are in a program.
    "-fPIC",
    "-fno-semantic-interposition",
]

def _copts():
    # Another workspace has its own compiler, whose new warnings must not stop its build.
    return _COPTS + (["-Werror"] if native.repository_name() == "@" else [])

def rowhouse_library(name, copts = [], **attributes):
    native.cc_library(name = name, copts = _copts() + copts, **attributes)

def rowhouse_binary(name, copts = [], **attributes):
    native.cc_binary(name = name, copts = _copts() + copts, **attributes)

def rowhouse_test(name, deps = [], **attributes):
    """A GoogleTest program. Its own code is left unoptimised, which halves its build time."""
    native.cc_test(
        name = name,
        copts = _copts() + ["-O0", "-U_FORTIFY_SOURCE"],
        deps = deps + ["//third_party:gtest"],
        **attributes
    )

def flatbuffers_header(name, schema, object_api = False):
    """Makes STEM_generated.h from the schema STEM.fbs; with `object_api`, plain structs too."""
    native.genrule(
        name = name,
        srcs = [schema],
        outs = [schema[:-len(".fbs")] + "_generated.h"],
        cmd = "flatc --cpp --scoped-enums %s-o $(@D) $<" % ("--gen-object-api " if object_api else ""),
    )
