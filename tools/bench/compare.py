#!/usr/bin/env python3
"""Measures TagSpace training on one core: PyTorch, then Rowhouse locally and on servers.

Each round runs every side in turn, so that a drift in the machine's speed meets them all. Rowhouse
is charged all the CPU time of all its processes; PyTorch only that of its training loop.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from rounds import hardware, measure, new_parser, positive, usage_of

HERE = Path(__file__).resolve().parent
LOCAL = ["train"]
CLUSTER = ["launch", "--pservers=2", "--trainers=2"]
GEO = [*CLUSTER, "--strategy=geo"]
TCP = [*CLUSTER, "--shared_memory=0"]
ADAGRAD = ["--optimizer=adagrad"]


@dataclass(frozen=True)
class Run:
    examples: int
    cpu_seconds: float
    peak_bytes: int  # of the largest process; at least that of this script, which forks it

    @property
    def rate(self) -> float:
        return self.examples / self.cpu_seconds

    def __str__(self) -> str:
        return f"{self.rate:,.0f}"


def execute(command: list[str], output: Path) -> tuple[float, int]:
    """Returns the CPU seconds of the command with all its children, and the peak memory."""
    with output.open("w") as log:
        usage = usage_of(subprocess.Popen(command, stdout=log))
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.torch_version = ""
        self.once: Path = options.data / "train_data"
        self.tenfold = scratch / "tenfold"
        self.tenfold.mkdir()
        for file in self.once.iterdir():
            for copy in range(10):
                shutil.copyfile(file, self.tenfold / f"{copy}-{file.name}")

    def pytorch(self) -> Run:
        output = self.scratch / "pytorch.json"
        script = [self.options.python, str(HERE / "torch_tagspace.py")]
        _, peak = execute([*script, str(self.options.data), str(self.options.examples)], output)
        result = json.loads(output.read_text())
        self.torch_version = result["version"]
        return Run(result["examples"], result["cpu_seconds"], peak)

    def rowhouse(self, command: list[str], batch: int, train_dir: Path, passes: int) -> Run:
        summary = self.scratch / "summary.json"
        flags = {
            "train_dir": train_dir,
            "vocab_text_path": self.options.data / "vocab_text.txt",
            "vocab_tag_path": self.options.data / "vocab_tag.txt",
            "model_dir": self.scratch / "model",
            "summary": summary,
            "batch_size": batch,
            "pass_num": passes,
        }
        arguments = [*command, *(f"--{name}={value}" for name, value in flags.items())]
        cpu_seconds, peak = execute([self.options.rowhouse, *arguments], self.scratch / "log")
        shutil.rmtree(self.scratch / "model")
        return Run(json.loads(summary.read_text())["examples"], cpu_seconds, peak)

    def sides(self) -> dict[str, Callable[[], Run]]:
        passes = self.options.passes
        return {
            "PyTorch, batch 5": self.pytorch,
            "local, batch 5": lambda: self.rowhouse(LOCAL, 5, self.once, passes),
            "2 + 2, batch 5": lambda: self.rowhouse(CLUSTER, 5, self.once, passes),
            "2 + 2, TCP, batch 5": lambda: self.rowhouse(TCP, 5, self.once, passes),
            "2 + 2, geo, batch 5": lambda: self.rowhouse(GEO, 5, self.once, passes),
            "local, Adagrad": lambda: self.rowhouse(LOCAL + ADAGRAD, 5, self.once, passes),
            "2 + 2, geo, Adagrad": lambda: self.rowhouse(GEO + ADAGRAD, 5, self.once, passes),
            "local, batch 500": lambda: self.rowhouse(LOCAL, 500, self.once, passes),
            "2 + 2, batch 500": lambda: self.rowhouse(CLUSTER, 500, self.once, passes),
            "one pass": lambda: self.rowhouse(LOCAL, 5, self.once, 1),
            "one pass, data x 10": lambda: self.rowhouse(LOCAL, 5, self.tenfold, 1),
        }


def print_rates(runs: dict[str, list[Run]]) -> None:
    print("| Run | Examples per CPU second | Least to most | CPU seconds | Peak MB |")
    print("|---|--:|--:|--:|--:|")
    for name, rounds in runs.items():
        rates = [run.rate for run in rounds]
        seconds = median(run.cpu_seconds for run in rounds)
        peak = max(run.peak_bytes for run in rounds) / 1e6
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        print(f"| {name} | {median(rates):,.0f} | {spread} | {seconds:.2f} | {peak:.0f} |")


def print_ratios(runs: dict[str, list[Run]]) -> None:
    """Each ratio is taken within a round; the median is over the rounds."""
    print("| Ratio | Of | To | Median |")
    print("|---|---|---|--:|")
    for figure, first, second in [
        ("rate", "local, batch 5", "PyTorch, batch 5"),
        ("rate", "2 + 2, batch 5", "PyTorch, batch 5"),
        ("rate", "2 + 2, TCP, batch 5", "PyTorch, batch 5"),
        ("rate", "2 + 2, geo, batch 5", "local, batch 5"),
        ("rate", "2 + 2, geo, Adagrad", "local, Adagrad"),
        ("rate", "2 + 2, batch 500", "local, batch 500"),
        ("cpu_seconds", "one pass, data x 10", "one pass"),
    ]:
        pairs = zip(runs[first], runs[second], strict=True)
        ratio = median(getattr(ours, figure) / getattr(theirs, figure) for ours, theirs in pairs)
        print(f"| {figure} | {first} | {second} | {ratio:.2f} |")


def parse_options() -> argparse.Namespace:
    parser = new_parser(__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder that `rowhouse prepare` wrote")
    add("--python", default=sys.executable, help="a Python that has torch")
    add("--passes", type=positive, default=10, help="Rowhouse's --pass_num")
    add("--examples", type=positive, default=30_000, help="the most that PyTorch trains on")
    options = parser.parse_args()
    if not (options.data / "train_data").is_dir():
        parser.error(f"{options.data} has no train_data; make it with `rowhouse prepare`")
    for program in (options.rowhouse, options.python):
        if shutil.which(program) is None:
            parser.error(f"{program}: no such program")
    return options


def main() -> None:
    options = parse_options()
    os.sched_setaffinity(0, {options.core})
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        runs = measure(bench.sides(), options.rounds)
    print(f"One core of {hardware()}. PyTorch {bench.torch_version}.")
    print(f"Rounds: {options.rounds}. Passes: {options.passes}. 2 + 2 is 2 servers, 2 trainers.\n")
    print_rates(runs)
    print()
    print_ratios(runs)


if __name__ == "__main__":
    main()
