"""What the comparisons share: sides that take turns on one core, round after round."""

import argparse
import os
import platform
import resource
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

BAZEL_BIN = Path(__file__).resolve().parents[2] / "bazel-bin"

Name = TypeVar("Name")
Result = TypeVar("Result")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def new_parser(description: str | None) -> argparse.ArgumentParser:
    """A parser with --rowhouse, --rounds and --core."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    add = parser.add_argument
    add("--rowhouse", default=str(BAZEL_BIN / "rowhouse"), help="the binary")
    add("--rounds", type=positive, default=3, help="runs of each side")
    cores = sorted(os.sched_getaffinity(0))
    add("--core", type=int, choices=cores, default=cores[-1], help="where every process runs")
    return parser


def measure(sides: Mapping[Name, Callable[[], Result]], rounds: int) -> dict[Name, list[Result]]:
    """Each round runs every side in turn, so that a drift in the machine's speed meets them all."""
    runs: dict[Name, list[Result]] = {name: [] for name in sides}
    for index in range(rounds):
        for name, side in sides.items():
            runs[name].append(side())
            print(f"round {index + 1}: {name}: {runs[name][-1]}", file=sys.stderr)
    return runs


def usage_of(process: subprocess.Popen[Any]) -> resource.struct_rusage:
    """Waits for the process, and exits if it failed. The figures include its children."""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"status {process.returncode} from: {process.args!r}")
    return usage


def hardware() -> str:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    facts = {name.strip(): value.strip() for name, _, value in lines}
    sets = [name for name in ("avx2", "avx512f") if name in facts.get("flags", "").split()]
    return ", ".join([facts.get("model name", platform.machine()), *sets])
