load("//:rules.bzl", "script_test")

script_test(
    name = "package_test",
    src = "package_test.sh",
    data = [
        "checks.sh",
        "tag_lines.cc",
        "//:deb",
    ],
    # tools/test.sh leaves it out where the libraries are not Debian packages.
    tags = ["debian"],
)
