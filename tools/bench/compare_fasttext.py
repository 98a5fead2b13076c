#!/usr/bin/env python3
"""Measures `rowhouse train` and `predict`, with no tuning flag, beside fastText on the same rows.

Each side is charged the CPU time of its whole process, on one core. Rowhouse reads the raw files.
fastText is given tuned flags, and text that is already lower-cased and split, free of charge.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median

from rounds import hardware, measure, new_parser
from tagged_text import DataSet, data_sets, write_wordnet_split

PREDICT_REPEATS = 20
ALL_CORES = os.sched_getaffinity(0)


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    wall_seconds: float
    precision: float = 0  # P@1 of the model, if the run trained one


Runs = dict[str, list[Run]]


def write_lines(path: Path, lines: Iterable[str], repeats: int = 1) -> Path:
    path.write_text("".join(line + "\n" for line in lines) * repeats, encoding="utf-8")
    return path


class Race:
    """Both programs on one data set."""

    def __init__(self, options: argparse.Namespace, data: DataSet, scratch: Path) -> None:
        self.options = options
        self.data = data
        self.output = scratch / "output"
        self.our_model = scratch / "rowhouse"
        self.their_model = scratch / "fasttext.bin"
        self.their_train = write_lines(scratch / "train", data.fasttext_lines(data.train))
        self.their_test = write_lines(scratch / "test", data.fasttext_lines(data.test))
        texts = [text for _, text in data.rows(data.test)]
        self.lines = len(texts) * PREDICT_REPEATS
        self.our_texts = write_lines(scratch / "raw", texts, PREDICT_REPEATS)
        self.their_texts = write_lines(
            scratch / "tokenised", map(data.tokenised, texts), PREDICT_REPEATS
        )

    def execute(self, *command: object, one_core: bool = True) -> Run:
        """Leaves the command's standard output in self.output."""
        os.sched_setaffinity(0, {self.options.core} if one_core else ALL_CORES)
        arguments = list(map(str, command))
        with self.output.open("w") as output, tempfile.TemporaryFile("w+") as log:
            start = time.monotonic()
            process = subprocess.Popen(arguments, stdout=output, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            wall_seconds = time.monotonic() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                log.seek(0)
                sys.exit(f"{log.read()}status {process.returncode} from: {' '.join(arguments)}")
        return Run(usage.ru_utime + usage.ru_stime, wall_seconds)

    def rowhouse(self, command: str, *flags: object, one_core: bool = True) -> Run:
        model = f"--model_dir={self.our_model}"
        return self.execute(self.options.rowhouse, command, model, *flags, one_core=one_core)

    def train_ours(self, *flags: str, command: str = "train", one_core: bool = True) -> Run:
        shutil.rmtree(self.our_model, ignore_errors=True)
        columns = self.data.column_flags
        run = self.rowhouse(
            command, f"--input={self.data.train}", *columns, *flags, one_core=one_core
        )
        self.rowhouse("infer", f"--test_input={self.data.test}", *columns)
        # The epoch that `predict` uses, which need not be the last.
        current = json.loads((self.our_model / "current.json").read_text())["epoch"]
        scores = dict(line.split("\tacc:") for line in self.output.read_text().splitlines())
        return replace(run, precision=float(scores[f"epoch:{current}"]))

    def train_theirs(self) -> Run:
        files = ["-input", self.their_train, "-output", self.their_model.with_suffix("")]
        flags = [*self.data.fasttext_flags.split(), "-thread", 1, "-verbose", 0]
        run = self.execute(self.options.fasttext, "supervised", *files, *flags)
        self.execute(self.options.fasttext, "test", self.their_model, self.their_test)
        scores = dict(line.split() for line in self.output.read_text().splitlines())
        return replace(run, precision=float(scores["P@1"]))

    def predict_theirs(self) -> Run:
        return self.execute(
            self.options.fasttext, "predict-prob", self.their_model, self.their_texts
        )

    def run(self) -> Runs:
        sides = {
            "fastText train": self.train_theirs,
            "train": self.train_ours,
            "fastText predict": self.predict_theirs,
            "predict": lambda: self.rowhouse("predict", self.our_texts),
            "1 thread": lambda: self.train_ours("--threads=1", one_core=False),
            "2 threads": lambda: self.train_ours("--threads=2", one_core=False),
            "2 + 2": lambda: self.train_ours(
                "--pservers=2", "--trainers=2", command="launch", one_core=False
            ),
        }
        return measure(sides, self.options.rounds)


def figures(runs: Runs, lines: int) -> dict[str, str]:
    """Medians over the rounds. Each ratio is taken within a round."""

    def middle(side: str, figure: str = "cpu_seconds") -> float:
        return float(median(getattr(run, figure) for run in runs[side]))

    def ratio(first: str, second: str, figure: str = "cpu_seconds") -> str:
        pairs = zip(runs[first], runs[second], strict=True)
        return f"{median(getattr(a, figure) / getattr(b, figure) for a, b in pairs):.2f}"

    return {
        "P@1, Rowhouse": f"{100 * middle('train', 'precision'):.1f}",
        "P@1, Rowhouse on 2 + 2": f"{100 * middle('2 + 2', 'precision'):.1f}",
        "P@1, fastText": f"{100 * middle('fastText train', 'precision'):.1f}",
        "CPU seconds to train, Rowhouse": f"{middle('train'):.2f}",
        "CPU seconds to train, fastText": f"{middle('fastText train'):.2f}",
        "Rowhouse's time over fastText's": ratio("train", "fastText train"),
        "Lines tagged per CPU second, Rowhouse": f"{lines / middle('predict'):,.0f}",
        "Lines tagged per CPU second, fastText": f"{lines / middle('fastText predict'):,.0f}",
        "Rowhouse's rate over fastText's": ratio("fastText predict", "predict"),
        "Wall seconds to train, --threads=1": f"{middle('1 thread', 'wall_seconds'):.2f}",
        "Wall seconds to train, --threads=2": f"{middle('2 threads', 'wall_seconds'):.2f}",
        "Speed-up from the second thread": ratio("1 thread", "2 threads", "wall_seconds"),
    }


def print_table(columns: dict[str, dict[str, str]]) -> None:
    print("| | " + " | ".join(columns) + " |")
    print("|---|" + "--:|" * len(columns))
    for row in next(iter(columns.values())):
        print(f"| {row} | " + " | ".join(column[row] for column in columns.values()) + " |")


def parse_options() -> argparse.Namespace:
    names = list(data_sets(Path(), Path()))
    parser = new_parser(__doc__)
    add = parser.add_argument
    add("--fasttext", default="fasttext", help="the other binary")
    add("--sets", nargs="+", choices=names, default=names, help="the data sets to measure")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("data", type=Path, nargs="?", help="a folder with ag_news, cooking and tnews")
    add("--write_wordnet", type=Path, metavar="DIR", help="only write the WordNet split there")
    options = parser.parse_args()
    if options.data:
        for name in options.sets:
            if name != "wordnet" and not (options.data / name).is_dir():
                parser.error(f"{options.data} has no {name}; choose others with --sets")
        for program in (options.rowhouse, options.fasttext):
            if shutil.which(program) is None:
                parser.error(f"{program}: no such program")
    return options


def main() -> None:
    options = parse_options()
    if options.write_wordnet:
        write_wordnet_split(options.write_wordnet)
        return
    columns = {}
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            if name == "wordnet":
                write_wordnet_split(scratch)
            race = Race(options, data_sets(options.data, scratch)[name], scratch)
            columns[name] = figures(race.run(), race.lines)
    print(f"{hardware()}. Rounds: {options.rounds}.\n")
    print_table(columns)


if __name__ == "__main__":
    main()
