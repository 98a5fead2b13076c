load("//:rules.bzl", "rowhouse_binary")
load(":deb.bzl", "debian_package")

package(default_visibility = ["//:__pkg__"])

rowhouse_binary(
    name = "describe",
    srcs = [
        "completion.cc",
        "completion.h",
        "describe.cc",
        "manual_page.cc",
        "manual_page.h",
    ],
    deps = [
        "//ps/base",
        "//third_party:fmt",
        "//tools/cli",
        "//tools/cli:version",
    ],
)

debian_package(
    name = "deb",
    binary = "//:rowhouse",
    library = [
        "//models:model",
        "//models/export:tagger",
        "//ps/client",
        "//ps/embedded",
    ],
    manual = ["//:manual"],
)
