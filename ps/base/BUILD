load("//:rules.bzl", "rowhouse_library")

package(default_visibility = ["//:__subpackages__"])

rowhouse_library(
    name = "base",
    srcs = [
        "clock.cc",
        "disk.cc",
        "fail.cc",
        "hash.cc",
        "interrupt.cc",
        "random.cc",
    ],
    hdrs = [
        "bytes.h",
        "clock.h",
        "descriptor.h",
        "disk.h",
        "error.h",
        "fail.h",
        "floats.h",
        "hash.h",
        "interrupt.h",
        "random.h",
    ],
    deps = [
        "//third_party:fmt",
        "//third_party:xxhash",
    ],
)

rowhouse_library(
    name = "simd",
    textual_hdrs = ["simd-inl.h"],
    deps = ["//third_party:highway"],
)

rowhouse_library(
    name = "pages",
    srcs = [
        "cgroup.cc",
        "pages.cc",
    ],
    hdrs = [
        "cgroup.h",
        "pages.h",
    ],
)

rowhouse_library(
    name = "settings",
    srcs = ["settings.cc"],
    hdrs = ["settings.h"],
    deps = [
        ":base",
        "//third_party:fmt",
    ],
)

rowhouse_library(
    name = "workers",
    srcs = ["workers.cc"],
    hdrs = ["workers.h"],
    linkopts = ["-pthread"],
)
