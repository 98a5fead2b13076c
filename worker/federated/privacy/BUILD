load("//:rules.bzl", "rowhouse_library")

package(default_visibility = [
    "//tests:__subpackages__",
    "//tools:__subpackages__",
    "//worker:__subpackages__",
])

rowhouse_library(
    name = "secrets",
    srcs = ["secrets.cc"],
    hdrs = ["secrets.h"],
    visibility = ["//visibility:private"],
    deps = [
        "//ps/base",
        "//third_party:sodium",
    ],
)

rowhouse_library(
    name = "secure_sum",
    srcs = [
        "masker.cc",
        "masks.cc",
        "protocol.cc",
        "shamir.cc",
        "unmasker.cc",
    ],
    hdrs = [
        "masks.h",
        "protocol.h",
        "secure_sum.h",
        "shamir.h",
    ],
    deps = [
        ":secrets",
        "//ps/base",
        "//ps/base:simd",
        "//third_party:sodium",
    ],
)

rowhouse_library(
    name = "private_sgd",
    srcs = [
        "accountant.cc",
        "fingerprint_key.cc",
        "gradient_math.cc",
        "ledger.cc",
        "poisson_feed.cc",
        "private_model.cc",
    ],
    hdrs = [
        "accountant.h",
        "fingerprint_key.h",
        "gradient_math.h",
        "ledger.h",
        "poisson_feed.h",
        "private_model.h",
    ],
    deps = [
        ":secrets",
        "//models:model",
        "//models:shortcuts",
        "//ps/base",
        "//ps/base:simd",
        "//ps/table:vector_math",
        "//third_party:json",
        "//worker/data:pass",
        "//worker/data:row_cache",
    ],
)
