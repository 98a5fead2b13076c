#!/usr/bin/env python3
"""Shows how the memory and a step's cost of `rowhouse train` grow with the rows and the tags.

The text is generated: each row has three words that go with its tag, and five that do not.
"""

import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

from rounds import hardware, new_parser, usage_of

WORDS = 100_000
SIZES = [(500_000, 1_000), (500_000, 100_000), (5_000_000, 100_000)]


def write_rows(file: Path, rows: int, tags: int) -> None:
    draw = random.Random(1).randrange
    with file.open("w") as lines:
        for _ in range(rows):
            tag = draw(tags)
            words = [(7 * tag + i) % WORDS for i in range(3)] + [draw(WORDS) for _ in range(5)]
            lines.write(f"__label__{tag} w{' w'.join(map(str, words))}\n")


def train(rowhouse: str, folder: Path) -> tuple[float, float]:
    """Returns the microseconds for an example, and the peak memory in MB."""
    flags = ["--input=rows", "--pass_num=1", "--ngrams=1", "--summary=summary.json"]
    usage = usage_of(subprocess.Popen([rowhouse, *flags], cwd=folder, stdout=subprocess.DEVNULL))
    summary = json.loads((folder / "summary.json").read_text())
    return 1e6 * summary["train_seconds"] / summary["examples"], usage.ru_maxrss / 1000


def main() -> None:
    options = new_parser(__doc__).parse_args()
    os.sched_setaffinity(0, {options.core})
    print(f"{hardware()}.\n\n| Rows | Tags | For an example | Peak memory |\n|--:|--:|--:|--:|")
    for rows, tags in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_rows(folder / "rows", rows, tags)
            rowhouse = str(Path(options.rowhouse).resolve())
            runs = sorted(train(rowhouse, folder) for _ in range(options.rounds))
        microseconds, megabytes = runs[len(runs) // 2]
        print(f"| {rows:,} | {tags:,} | {microseconds:.1f} µs | {megabytes:.0f} MB |")


if __name__ == "__main__":
    main()
