#!/usr/bin/env python3
"""Measures what a tagger is good for beyond P@1, with no tuning flag: misspelt text, probabilities,
thresholds, a quantised model, training on, and an ONNX graph that takes text. Needs onnxruntime.
"""

import argparse
import json
import random
import string
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnxruntime  # type: ignore[import-untyped]
from compare_taggers import execute
from rounds import new_parser
from tagged_text import Row, data_sets, write_rows

BINS = 15


def misspelt(text: str, draw: random.Random) -> str:
    """Drops, swaps or replaces an inner letter in 30% of the words of five letters or more."""
    words = text.split()
    for i, word in enumerate(words):
        if len(word) >= 5 and draw.random() < 0.3:
            at = draw.randrange(1, len(word) - 1)
            slips = [word[at + 1], word[at + 1] + word[at]]
            slips.append(draw.choice(string.ascii_lowercase) + word[at + 1])
            words[i] = word[:at] + draw.choice(slips) + word[at + 2 :]
    return " ".join(words)


class Tagger:
    """A model of one data set."""

    def __init__(self, options: argparse.Namespace, name: str, scratch: Path) -> None:
        data = data_sets(options.data, scratch)[name]
        self.rowhouse = options.rowhouse
        self.scratch = scratch
        self.train_rows = list(data.rows(data.train))
        self.test_rows = list(data.rows(data.test))
        self.train("m", self.train_rows)

    def run(self, command: str, model: str, *flags: object) -> str:
        return execute(self.rowhouse, command, f"--model_dir={self.scratch / model}", *flags).output

    def train(self, model: str, rows: list[Row], *flags: str) -> None:
        self.run("train", model, f"--input={write_rows(self.scratch / 'train', rows)}", *flags)

    def infer(self, model: str, rows: list[Row] | None = None) -> Any:
        test = f"--test_input={write_rows(self.scratch / 'test', rows or self.test_rows)}"
        return json.loads(self.run("infer", model, test, "--json", "--threshold=auto"))

    def answers(self) -> list[tuple[str | None, float]]:
        """Each test row's best tag, and its probability."""
        test = write_rows(self.scratch / "test", self.test_rows)
        lines = self.run("predict", "m", "--json", "--probabilities", test).split("\n")[:-1]
        best = map(json.loads, lines)
        return [(one[0]["tag"], one[0]["score"]) if one else (None, 0) for one in best]

    def calibration_error(self) -> str:
        gaps = [0.0] * BINS
        for (own, _), (tag, probability) in zip(self.test_rows, self.answers(), strict=True):
            gaps[min(int(probability * BINS), BINS - 1)] += probability - (tag in own)
        return f"{sum(map(abs, gaps)) / len(self.test_rows):.3f}"

    def with_typos(self) -> str:
        draw = random.Random(1)
        rows = [(tags, misspelt(text, draw)) for tags, text in self.test_rows]
        return f"{100 * self.infer('m', rows)['acc']:.1f}"

    def quantised(self) -> str:
        self.run("export", "m", "--format=quantized", f"--out={self.scratch / 'q'}")
        size = sum(file.stat().st_size for file in (self.scratch / "q").iterdir())
        return f"{100 * self.infer('q')['acc']:.1f} in {size / 1000:,.0f} KB"

    def trained_on(self) -> str:
        half = set(sorted({tag for own, _ in self.train_rows for tag in own})[::2])
        self.train("half", [row for row in self.train_rows if half.issuperset(row[0])])
        self.train("all", self.train_rows, f"--init_from={self.scratch / 'half'}")
        scores = self.infer("all")
        return f"{100 * scores['acc']:.1f} in {scores['epoch']}"

    def onnx_differences(self) -> str:
        graph = self.scratch / "m.onnx"
        self.run("export", "m", "--onnx_input=text", f"--out={graph}")
        session = onnxruntime.InferenceSession(graph)
        tags = session.get_modelmeta().custom_metadata_map["tags"].split("\n")
        texts = [text for _, text in self.test_rows]
        best = [
            tags[row.argmax()] if row.any() else None
            for first in range(0, len(texts), 64)
            for row in session.run(None, {"text": texts[first : first + 64]})[0]
        ]
        differences = sum(a != b for a, (b, _) in zip(best, self.answers(), strict=True))
        return f"{differences} of {len(texts):,}"

    def figures(self) -> Iterator[tuple[str, str]]:
        scores = self.infer("m")
        tag_lists = {tuple(own) for own, _ in self.train_rows}
        can_halve = len(tag_lists) > 3 and all(len(own) == 1 for own in tag_lists)
        yield "P@1, in passes", f"{100 * scores['acc']:.1f} in {scores['epoch']}"
        yield "From half of the tags", self.trained_on() if can_halve else ""
        yield "With typos", self.with_typos()
        yield "Quantised", self.quantised()
        yield "Calibration error", self.calibration_error()
        yield "Micro-F1", f"{100 * scores['micro_f1']:.1f}"
        yield "ONNX differs", self.onnx_differences()


def main() -> None:
    names = [name for name in data_sets(Path(), Path()) if name != "wordnet"]
    parser = new_parser(__doc__)
    parser.add_argument("data", type=Path, help="a folder with each set in one of its name")
    parser.add_argument("--sets", nargs="+", choices=names, default=names, help="those to measure")
    options = parser.parse_args()
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            figures = dict(Tagger(options, name, Path(folder)).figures())
        if name == options.sets[0]:
            print("| | " + " | ".join(figures) + " |\n|---|" + "--:|" * len(figures))
        print(f"| {name} | " + " | ".join(figures.values()) + " |", flush=True)


if __name__ == "__main__":
    main()
