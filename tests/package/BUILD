sh_test(
    name = "package_test",
    srcs = ["package_test.sh"],
    data = [
        "checks.sh",
        "tag_lines.cc",
        "//:deb",
    ],
)
