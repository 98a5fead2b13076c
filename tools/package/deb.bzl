"""The rule for the Debian package. It finds the parts, and make_deb.sh puts them together."""

load("@rules_cc//cc:defs.bzl", "CcInfo", "cc_common")

def _debian_package(context):
    library = cc_common.merge_cc_infos(cc_infos = [target[CcInfo] for target in context.attr.library])
    objects = []
    link_options = []
    for part in library.linking_context.linker_inputs.to_list():
        link_options += part.user_link_flags
        for archive in part.libraries:
            objects += archive.objects or archive.pic_objects
    headers = [header for header in library.compilation_context.headers.to_list() if header.is_source and header.extension == "h"]
    files = objects + headers + context.files.manual
    programs = [context.executable.binary, context.executable._describe]

    arguments = context.actions.args()
    arguments.add(context.outputs.deb)
    arguments.add_all(programs)
    arguments.add_all(link_options, uniquify = True)
    arguments.add_all(files)
    context.actions.run(
        executable = context.file._script,
        arguments = [arguments],
        inputs = programs + files + context.files._templates,
        outputs = [context.outputs.deb],
        mnemonic = "Deb",
        progress_message = "Packing " + context.outputs.deb.basename,
        use_default_shell_env = True,
    )

debian_package = rule(
    implementation = _debian_package,
    attrs = {
        "binary": attr.label(executable = True, cfg = "target", mandatory = True),
        "library": attr.label_list(
            doc = "Their objects make the library, and their headers marked Public are installed.",
            providers = [CcInfo],
        ),
        "manual": attr.label_list(doc = "Installed as documentation.", allow_files = True),
        # Built as the binary is, since a tool's configuration would compile the whole tree again.
        "_describe": attr.label(default = "//tools/package:describe", executable = True, cfg = "target"),
        "_script": attr.label(default = "//tools/package:make_deb.sh", allow_single_file = True),
        "_templates": attr.label_list(
            allow_files = True,
            default = [
                "//tools/package:changelog.in",
                "//tools/package:control.in",
                "//tools/package:copyright",
                "//tools/package:rowhouse.pc.in",
            ],
        ),
    },
    outputs = {"deb": "rowhouse.deb"},
)
