load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//models:__subpackages__",
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "text",
    srcs = [
        "text_names.cc",
        "tokenizer.cc",
        "unicode.cc",
        "vocabulary.cc",
    ],
    hdrs = [
        "text_names.h",
        "tokenizer.h",
        "unicode.h",
        "vocabulary.h",
    ],
    # GCC 12 vectorises the loops over bytes only at this level.
    copts = ["-O3"],
    deps = [
        "//ps/base",
        "//third_party:glog",
        "//third_party:utf8proc",
    ],
)

rowhouse_library(
    name = "ngram",
    hdrs = ["ngram.h"],
    visibility = [
        "//models:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//ps/base"],
)
