load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
])

rowhouse_library(
    name = "monitor",
    srcs = ["monitor.cc"],
    hdrs = ["monitor.h"],
    deps = [
        "//ps/server:window",
        "//ps/wire:figures",
    ],
)

rowhouse_library(
    name = "endpoint",
    srcs = [
        "endpoint.cc",
        "exposition.cc",
        "exposition.h",
        "http.cc",
        "http.h",
    ],
    hdrs = ["endpoint.h"],
    deps = [
        ":monitor",
        "//models/text",
        "//ps/base",
        "//ps/wire:transport",
        "//third_party:civetweb",
        "//third_party:prometheus",
    ],
)
