load("//:rules.bzl", "script_test")

script_test(
    name = "manual_test",
    src = "manual_test.py",
    data = ["//:rowhouse"],
    # It reads the checkout itself, since a link may point to any file there. So it is never cached.
    tags = [
        "external",
        "local",
    ],
)
