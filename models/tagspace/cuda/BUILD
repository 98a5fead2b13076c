load("//:rules.bzl", "rowhouse_library")
load(":kernel_image.bzl", "kernel_image")

package(default_visibility = ["//tests:__subpackages__"])

# For the tests, which compile it for the CPU.
rowhouse_library(
    name = "kernel_source",
    hdrs = [
        "driver.h",
        "kernel_args.h",
        "//models/tagspace:config.h",
    ],
    textual_hdrs = glob(["*.cu*"]),
)

kernel_image(
    name = "compile_kernels",
    src = "kernels.cu",
    hdrs = glob(["*.cuh"]) + [
        "kernel_args.h",
        "//models/tagspace:config.h",
    ],
    out = "kernel_image.cc",
)

rowhouse_library(
    name = "gpu",
    srcs = [
        "driver.cc",
        "gpu.cc",
        "kernel_image.cc",
    ],
    hdrs = [
        "driver.h",
        "gpu.h",
        "kernel_args.h",
        "kernel_image.h",
    ],
    linkopts = ["-ldl"],
    deps = [
        "//models/tagspace",
        "//ps/base",
    ],
)

rowhouse_library(
    name = "cuda",
    srcs = [
        "cross_check.cc",
        "cuda_tagspace.cc",
        "slice_runner.cc",
        "slice_runner.h",
        "staged_parameters.h",
    ],
    hdrs = [
        "cross_check.h",
        "cuda_tagspace.h",
    ],
    visibility = [
        "//models/tagspace:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":gpu",
        "//models/tagspace",
        "//ps/base",
        "//ps/table",
        "//third_party:glog",
    ],
)
