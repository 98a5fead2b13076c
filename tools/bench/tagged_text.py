"""The data sets of compare_taggers.py: their files, and their rows as tags and text."""

import csv
import json
import os
import random
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

LABEL = "__label__"
HELD_OUT_GLOSSES = 10_000

Row = tuple[list[str], str]


def csv_rows(lines: list[str]) -> Iterator[Row]:
    for tag, *texts in csv.reader(lines):
        yield [tag], " ".join(texts)


def labelled_rows(lines: list[str]) -> Iterator[Row]:
    for words in map(str.split, lines):
        tags = [word.removeprefix(LABEL) for word in words if word.startswith(LABEL)]
        yield tags, " ".join(word for word in words if not word.startswith(LABEL))


def tnews_rows(lines: list[str]) -> Iterator[Row]:
    for row in map(json.loads, lines):
        yield [row["label_desc"]], row["sentence"]


@dataclass(frozen=True)
class DataSet:
    train: Path  # a file or a folder
    test: Path
    parse: Callable[[list[str]], Iterator[Row]]
    fasttext_flags: str
    column_flags: tuple[str, ...] = ()
    # What a user of fastText would put spaces between.
    token: str = r"\w+|\S"

    def rows(self, path: Path) -> Iterator[Row]:
        for file in sorted(path.iterdir()) if path.is_dir() else [path]:
            with file.open(encoding="utf-8", newline="") as lines:
                for tags, text in self.parse(list(lines)):
                    yield tags, " ".join(text.split())

    def tokenised(self, text: str) -> str:
        return " ".join(re.findall(self.token, text.lower()))

    def fasttext_rows(self, path: Path) -> Iterator[Row]:
        for tags, text in self.rows(path):
            yield tags, self.tokenised(text)


def write_rows(path: Path, rows: Iterable[Row], repeats: int = 1) -> Path:
    """As fastText's lines."""
    lines = (" ".join([*(LABEL + tag for tag in tags), text]) + "\n" for tags, text in rows)
    path.write_text("".join(lines) * repeats, encoding="utf-8")
    return path


def data_sets(data: Path, wordnet: Path) -> dict[str, DataSet]:
    """fastText's flags are the best of a few settings that were tried on each set."""

    def of_lines(name: str, flags: str, token: str = DataSet.token) -> DataSet:
        train, test = data / name / "train.txt", data / name / "test.txt"
        return DataSet(train, test, labelled_rows, f"-wordNgrams 2 {flags}", token=token)

    return {
        "ag_news": DataSet(
            data / "ag_news/train", data / "ag_news/test.csv", csv_rows, "-dim 10 -lr 0.1"
        ),
        "cooking": of_lines("cooking", "-dim 50 -lr 1 -epoch 25 -bucket 200000"),
        "tnews": DataSet(
            data / "tnews/train.jsonl",
            data / "tnews/test.jsonl",
            tnews_rows,
            "-dim 50 -lr 1 -epoch 25",
            column_flags=("--text_column=sentence", "--tag_column=label_desc"),
            token=r"\S",
        ),
        "wordnet": DataSet(
            wordnet / "train.csv", wordnet / "test.csv", csv_rows, "-dim 50 -lr 0.5 -wordNgrams 2"
        ),
        "banking77": of_lines("banking77", "-dim 32 -lr 1 -epoch 25"),
        "clinc150": of_lines("clinc150", "-dim 32 -lr 1 -epoch 25"),
        "goemotions": of_lines("goemotions", "-dim 32 -lr 0.5"),
        # Thai has no spaces between words, and its vowels are marks.
        "wisesight": of_lines("wisesight", "-dim 32 -lr 1", token=r"[\w\u0e00-\u0e7f]+|\S"),
        "germeval": of_lines("germeval", "-dim 32 -lr 1 -epoch 25"),
    }


def write_wordnet_split(out: Path) -> None:
    """Writes train.csv and test.csv: the number of a gloss's lexicographer file, then the gloss."""
    database = Path(os.environ.get("WNSEARCHDIR") or "/usr/share/wordnet")
    glosses = [
        (line.split()[1], line.partition(" | ")[2].strip())
        for part in ("noun", "verb", "adj", "adv")
        for line in (database / f"data.{part}").read_text().splitlines()
        if not line.startswith("  ")  # the licence
    ]
    random.Random(1).shuffle(glosses)
    out.mkdir(parents=True, exist_ok=True)
    for name, rows in ("test", glosses[:HELD_OUT_GLOSSES]), ("train", glosses[HELD_OUT_GLOSSES:]):
        with (out / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(rows)
