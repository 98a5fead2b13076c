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

# How many source files make one translation unit, at most.
_FILES_IN_A_UNIT = 10

def _unit_impl(context):
    lines = ['#include "%s"\n' % file.path for file in context.files.srcs]
    context.actions.write(context.outputs.out, "".join(lines))

_unit = rule(
    implementation = _unit_impl,
    attrs = {"srcs": attr.label_list(allow_files = True), "out": attr.output()},
)

def rowhouse_library(name, srcs = [], kernels = [], cold = False, textual_hdrs = [], copts = [], **attributes):
    """A library whose sources are compiled several at a time, as a unity build.

    Most of a small file's cost is its headers and their templates, so this halves a cold build.
    The names in the anonymous namespaces of one library must therefore differ.

    Args:
      kernels: the sources that Highway compiles once for each instruction set. Each stays alone.
      cold: no time is spent in it, so it is optimised less, which is quicker to build.
      name: as for cc_library, like all the rest.
    """
    shared = [file for file in srcs if file.endswith(".cc") and file not in kernels]
    if len(shared) < 2:
        shared = []
    count = (len(shared) + _FILES_IN_A_UNIT - 1) // _FILES_IN_A_UNIT
    units = ["%s_unit_%d.cc" % (name, i) for i in range(count)]
    for i, unit in enumerate(units):
        part = shared[i * len(shared) // count:(i + 1) * len(shared) // count]
        _unit(name = unit[:-len(".cc")], srcs = part, out = unit)
    native.cc_library(
        name = name,
        srcs = units + [file for file in srcs if file not in shared],
        textual_hdrs = textual_hdrs + shared,
        # GCC takes an included source for a header, and would warn of its private types.
        copts = _copts() + ["-Wno-subobject-linkage"] + (["-O1"] if cold else []) + copts,
        **attributes
    )

def rowhouse_binary(name, copts = [], **attributes):
    native.cc_binary(name = name, copts = _copts() + copts, **attributes)

def rowhouse_test(name, deps = [], **attributes):
    """A GoogleTest program. Its own code is left unoptimised, which halves its build time."""
    native.cc_test(
        name = name,
        copts = _copts() + ["-O0", "-U_FORTIFY_SOURCE"],
        deps = deps + ["//tests/support:flag_spelling", "//third_party:gtest"],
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
