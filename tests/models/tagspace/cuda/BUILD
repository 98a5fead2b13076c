load("//:rules.bzl", "rowhouse_binary", "rowhouse_test")

rowhouse_binary(
    name = "libcuda.so.1",
    testonly = True,
    srcs = [
        "block_runner.cc",
        "block_runner.h",
        "cpu_kernels.cc",
        "cpu_kernels.h",
        "emulated_driver.cc",
    ],
    # The kernels' pragmas and vector loads are nvcc's. The sanitizers cannot follow the coroutines.
    copts = [
        "-Wno-unknown-pragmas",
        "-fno-strict-aliasing",
        "-fno-sanitize=all",
    ],
    linkopts = ["-Wl,-soname,libcuda.so.1"],
    linkshared = True,
    deps = ["//models/tagspace/cuda:kernel_source"],
)

rowhouse_test(
    name = "kernels_test",
    srcs = ["kernels_test.cc"],
    data = [":libcuda.so.1"],
    deps = [
        "//models/tagspace/cuda",
        "//models/tagspace/cuda:gpu",
        "//tests/models/tagspace:runner",
    ],
)

rowhouse_test(
    name = "use_cuda_test",
    srcs = ["use_cuda_test.cc"],
    data = [":libcuda.so.1"],
    deps = [
        "//tests/cluster",
        "//third_party:json",
    ],
)
