"""The project's C++ rules: Bazel's own, with one set of compiler options."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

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

# How many source files make one translation unit, at most.
_FILES_IN_A_UNIT = 10

def _unit_impl(context):
    # In another workspace, only our own folder is on the include path.
    root = context.label.workspace_root + "/"
    paths = [file.path[len(root):] if file.path.startswith(root) else file.path for file in context.files.srcs]
    lines = ['#include "%s"\n' % path for path in paths]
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
    cc_library(
        name = name,
        srcs = units + [file for file in srcs if file not in shared],
        textual_hdrs = textual_hdrs + shared,
        # GCC takes an included source for a header, and would warn of its private types.
        copts = _COPTS + ["-Wno-subobject-linkage"] + (["-O1"] if cold else []) + copts,
        **attributes
    )

def rowhouse_binary(name, copts = [], **attributes):
    cc_binary(name = name, copts = _COPTS + copts, **attributes)

def rowhouse_test(name, deps = [], **attributes):
    """A GoogleTest program. Its own code is left unoptimised, which halves its build time."""
    cc_test(
        name = name,
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"],
        deps = deps + ["//tests/support:flag_spelling", "//third_party:gtest"],
        **attributes
    )

def _script_test_impl(context):
    program = context.actions.declare_file(context.label.name)
    context.actions.symlink(output = program, target_file = context.file.src, is_executable = True)
    return [DefaultInfo(executable = program, runfiles = context.runfiles(context.files.data))]

script_test = rule(
    doc = "A test that is an executable file. Bazel 9 has no sh_test of its own.",
    implementation = _script_test_impl,
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "data": attr.label_list(allow_files = True),
    },
    test = True,
)

def flatbuffers_header(name, schema, object_api = False):
    """Makes STEM_generated.h from the schema STEM.fbs; with `object_api`, plain structs too."""
    native.genrule(
        name = name,
        srcs = [schema],
        outs = [schema[:-len(".fbs")] + "_generated.h"],
        cmd = "flatc --cpp --scoped-enums %s-o $(@D) $<" % ("--gen-object-api " if object_api else ""),
    )
