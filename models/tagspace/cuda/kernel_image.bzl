"""The rule that compiles the kernels. It reruns when nvcc comes, goes or changes its version."""

def _kernel_image(context):
    context.actions.run(
        executable = context.file._script,
        arguments = [context.info_file.path, context.file.src.path, context.outputs.out.path],
        inputs = [context.info_file, context.file.src] + context.files.hdrs,
        outputs = [context.outputs.out],
        mnemonic = "Nvcc",
        progress_message = "Compiling the GPU kernels, if there is nvcc",
        use_default_shell_env = True,
    )

kernel_image = rule(
    implementation = _kernel_image,
    attrs = {
        "src": attr.label(allow_single_file = True, mandatory = True),
        "hdrs": attr.label_list(allow_files = True),
        "out": attr.output(mandatory = True),
        "_script": attr.label(
            default = "//models/tagspace/cuda:compile_kernels.sh",
            allow_single_file = True,
        ),
    },
)
