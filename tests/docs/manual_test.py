#!/usr/bin/env python3
"""Keeps the manual true: runs the README's commands, follows links and compares flags with help.

It starts in a folder that holds the `rowhouse` binary, as Bazel arranges.
"""

import os
import random
import re
import shlex
import subprocess
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path("rowhouse").resolve()
DEBIANS_IMAGES = "/usr/share/datasets/fashion-mnist"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]

# They call Bazel, so .ci/run runs them instead.
BUILD_SCRIPTS = ("tools/quickstart.sh", "tools/test.sh")
# Every command takes these, and none lists them.
GENERAL_FLAGS = {"help", "version"}
# Other programs' flags that the manual names without their program.
FOREIGN_FLAGS = {"mca", "time"}

BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
# A name with a hyphen in it is another program's.
FLAG = re.compile(r"(?<![\w-])--([a-z]\w*)(?![\w-])")


def text_of(page: Path) -> str:
    return page.read_text(encoding="utf-8")


def prose(page: Path) -> str:
    return BLOCK.sub("", text_of(page))


def block_lines(page: Path, *languages: str) -> Iterator[str]:
    for language, body in BLOCK.findall(text_of(page)):
        if language in languages:
            yield from body.replace("\\\n", " ").splitlines()


def anchors(page: Path) -> set[str]:
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page: Path) -> Iterator[tuple[Path, str]]:
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\(([^):]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def flags_by_command() -> dict[str, set[str]]:
    def listed(pattern: str, *command: str) -> set[str]:
        text = subprocess.check_output([BINARY, "help", *command], text=True)
        return set(re.findall(pattern, text, re.MULTILINE))

    return {command: listed(r"^  --(\w+)", command) for command in listed(r"^  ([a-z]+)  ")}


def named_flags(page: Path) -> Iterator[tuple[str | None, str]]:
    """Each of Rowhouse's flags that the page names, with its command if that stands before it."""
    spans = re.findall(r"`([^`]+)`", prose(page))
    for code in [*spans, *block_lines(page, "sh", "")]:
        call = re.search(r"(?:^|[ /])rowhouse +([a-z]*)([^|;&#]*)", code)
        if call:
            yield from ((call[1] or "train", flag) for flag in FLAG.findall(call[2]))
        elif re.match(r'(\w+=")?--', code):
            yield from ((None, flag) for flag in FLAG.findall(code) if flag not in FOREIGN_FLAGS)


def labelled_text(rows: int, seed: int) -> str:
    topics = {
        "business": "shares fall oil prices climb bank profit market",
        "sport": "team wins late goal match coach season cup",
        "science": "probe finds water orbit study cells gene telescope",
    }
    draw = random.Random(seed)
    lines = ["label,text"]
    for tag in draw.choices(list(topics), k=rows):
        lines.append(f"{tag},{' as '.join(draw.sample(topics[tag].split(), 3))}")
    return "\n".join(lines) + "\n"


class Manual(unittest.TestCase):
    maxDiff = None

    def test_the_readmes_commands_work(self) -> None:
        images = shlex.quote(os.environ.get("FASHION_MNIST_DIR", DEBIANS_IMAGES))
        script = []
        for line in block_lines(ROOT / "README.md", "sh"):
            if line.startswith(BUILD_SCRIPTS):
                self.assertTrue(os.access(ROOT / line.split()[0], os.X_OK), line)
            else:
                script.append(line)
        with tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR")) as name:
            folder = Path(name)
            (folder / "bazel-bin").mkdir()
            (folder / "bazel-bin/rowhouse").symlink_to(BINARY)
            (folder / "train.csv").write_text(labelled_text(150, seed=1))
            (folder / "test.csv").write_text(labelled_text(30, seed=2))
            result = subprocess.run(
                [
                    "bash",
                    "-euxo",
                    "pipefail",
                    "-c",
                    "\n".join(script).replace(DEBIANS_IMAGES, images),
                ],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
            )
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stdout, r"(?m)^business\t[\d.]+\t\w+\t-?[\d.]+$")

    def test_every_link_resolves(self) -> None:
        broken = [
            f"{page.name}: {file}#{anchor}"
            for page in PAGES
            for file, anchor in links(page)
            if not file.exists() or (anchor and anchor not in anchors(file))
        ]
        self.assertEqual(broken, [])

    def test_the_readme_leads_to_every_page(self) -> None:
        listed = {file for file, _ in links(ROOT / "README.md")}
        self.assertEqual([page.name for page in PAGES[1:] if page not in listed], [])

    def test_every_flag_that_it_names_exists(self) -> None:
        flags = flags_by_command()
        every = set().union(*flags.values())
        unknown = [
            f"{page.name}: {command or ''} --{flag}"
            for page in PAGES
            for command, flag in named_flags(page)
            if flag not in GENERAL_FLAGS | (flags.get(command, set()) if command else every)
        ]
        self.assertEqual(unknown, [], "if one is another program's, add it to FOREIGN_FLAGS")

    def test_it_names_every_flag(self) -> None:
        every = set().union(*flags_by_command().values())
        self.assertIn("base_lr", every)
        named = {flag for page in PAGES for _, flag in named_flags(page)}
        self.assertEqual(sorted(every - named), [])


if __name__ == "__main__":
    unittest.main()
