#!/usr/bin/env python3
"""Measures `rowhouse train` and `predict`, with no tuning flag, beside a linear SVM and fastText.

Every process runs on one core. Rowhouse reads the raw files, and is charged the CPU time of its
whole process, search included. The SVM is not charged for starting or reading. fastText is given
tuned flags, and text that is already lower-cased and split, free of charge. Rowhouse trains with
another seed in each round; the others, which take long, train once.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean, median

from rounds import hardware, new_parser
from tagged_text import DataSet, data_sets, write_rows, write_wordnet_split

PREDICT_REPEATS = 20


@dataclass(frozen=True)
class Run:
    cpu_seconds: float
    output: str = ""
    precision: float = 0  # P@1 in percent, if the run trained a model


def execute(*command: object) -> Run:
    arguments = list(map(str, command))
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(arguments, stdout=output, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        log.seek(0)
        if process.returncode != 0:
            sys.exit(f"{log.read()}status {process.returncode} from: {' '.join(arguments)}")
        return Run(usage.ru_utime + usage.ru_stime, output.read())


class Race:
    """All the taggers on one data set."""

    def __init__(self, options: argparse.Namespace, data: DataSet, scratch: Path) -> None:
        self.options = options
        self.data = data
        self.scratch = scratch

    def rowhouse(self, command: str, *flags: object) -> Run:
        return execute(self.options.rowhouse, command, f"--model_dir={self.scratch / 'm'}", *flags)

    def train_ours(self, command: str, *flags: str) -> Run:
        columns = self.data.column_flags
        run = self.rowhouse(command, f"--input={self.data.train}", *columns, *flags)
        scores = self.rowhouse("infer", f"--test_input={self.data.test}", "--json", *columns)
        return replace(run, precision=100 * json.loads(scores.output)["acc"])

    def train_svm(self) -> Run:
        files = [
            write_rows(self.scratch / name, self.data.rows(path))
            for name, path in (("raw_train", self.data.train), ("raw_test", self.data.test))
        ]
        peer = Path(__file__).with_name("svm_tagger.py")
        precision, seconds = map(float, execute(self.options.python, peer, *files).output.split())
        return Run(seconds, precision=100 * precision)

    def train_fasttext(self, more_flags: str = "") -> Run:
        train = write_rows(self.scratch / "train", self.data.fasttext_rows(self.data.train))
        test = write_rows(self.scratch / "test", self.data.fasttext_rows(self.data.test))
        files = ["-input", train, "-output", self.scratch / "fasttext"]
        flags = f"{self.data.fasttext_flags} {more_flags} -thread 1 -verbose 0".split()
        run = execute(self.options.fasttext, "supervised", *files, *flags)
        scores = execute(self.options.fasttext, "test", self.scratch / "fasttext.bin", test).output
        return replace(run, precision=100 * float(scores.split()[3]))

    def predict_rates(self) -> tuple[float, float]:
        """Of the latest models: our lines for a CPU second, and that over fastText's."""
        texts = [text for _, text in self.data.rows(self.data.test)]
        raw = write_rows(self.scratch / "raw", (([], text) for text in texts), PREDICT_REPEATS)
        words = map(self.data.tokenised, texts)
        split = write_rows(self.scratch / "split", (([], text) for text in words), PREDICT_REPEATS)
        theirs = [self.options.fasttext, "predict-prob", self.scratch / "fasttext.bin", split]
        pairs = [
            (self.rowhouse("predict", raw).cpu_seconds, execute(*theirs).cpu_seconds)
            for _ in range(self.options.rounds)
        ]
        rate = len(texts) * PREDICT_REPEATS / median(ours for ours, _ in pairs)
        return rate, median(other / ours for ours, other in pairs)

    def run(self) -> dict[str, float]:
        sharded = self.train_ours("launch", "--pservers=2", "--trainers=2")
        ours = [self.train_ours("train", f"--seed={i + 1}") for i in range(self.options.rounds)]
        svm = self.train_svm()
        with_subwords = self.train_fasttext("-minn 2 -maxn 5")
        fasttext = self.train_fasttext()
        rate, ratio = self.predict_rates()
        precisions = [run.precision for run in ours]
        return {
            "P@1": mean(precisions),
            "Range": max(precisions) - min(precisions),
            "On 2 + 2": sharded.precision,
            "SVM": svm.precision,
            "fastText": fasttext.precision,
            "With subwords": with_subwords.precision,
            "Our CPU s": median(run.cpu_seconds for run in ours),
            "SVM's": svm.cpu_seconds,
            "fastText's": fasttext.cpu_seconds,
            "Thousand lines a second": rate / 1000,
            "Times fastText's": ratio,
        }


def print_table(sets: dict[str, dict[str, float]]) -> None:
    columns = list(next(iter(sets.values())))
    means = {column: mean(row[column] for row in sets.values()) for column in columns}
    print("| | " + " | ".join(columns) + " |\n|---|" + "--:|" * len(columns))
    for name, row in [*sets.items(), ("Mean", means)]:
        print(f"| {name} | " + " | ".join(f"{row[column]:.1f}" for column in columns) + " |")


def parse_options() -> argparse.Namespace:
    names = list(data_sets(Path(), Path()))
    parser = new_parser(__doc__)
    add = parser.add_argument
    add("--fasttext", default="fasttext", help="its binary")
    add("--python", default=sys.executable, help="one that has scikit-learn")
    add("--sets", nargs="+", choices=names, default=names, help="the data sets to measure")
    add = parser.add_mutually_exclusive_group(required=True).add_argument
    add("data", type=Path, nargs="?", help="a folder with a folder for each set but wordnet")
    add("--write_wordnet", type=Path, metavar="DIR", help="only write the WordNet split there")
    options = parser.parse_args()
    if options.data:
        for name in options.sets:
            if name != "wordnet" and not (options.data / name).is_dir():
                parser.error(f"{options.data} has no {name}; choose others with --sets")
        for program in (options.rowhouse, options.fasttext, options.python):
            if shutil.which(program) is None:
                parser.error(f"{program}: no such program")
    return options


def main() -> None:
    options = parse_options()
    if options.write_wordnet:
        write_wordnet_split(options.write_wordnet)
        return
    os.sched_setaffinity(0, {options.core})
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sets = {}
    for name in options.sets:
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            if name == "wordnet":
                write_wordnet_split(scratch)
            sets[name] = Race(options, data_sets(options.data, scratch)[name], scratch).run()
            print(name, sets[name], file=sys.stderr)
    print(f"{hardware()}. Rounds: {options.rounds}.\n")
    print_table(sets)


if __name__ == "__main__":
    main()
