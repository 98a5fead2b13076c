#!/usr/bin/env python3
"""Measures pulls and pushes on one core: Rowhouse beside bare ZeroMQ and Redis.

Every side is charged the CPU time of its client and its server. First install redis-server, and
run: bazel build //:rowhouse //tools/bench:zmq_floor //tools/bench:redis_bench
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import partial
from statistics import median

from rounds import BAZEL_BIN, hardware, measure, new_parser

KEYS = 1_000_000
BATCH = 4096
OURS = "Rowhouse"

Figures = dict[str, float]
# For each work and side, the figures of each round.
Runs = dict[tuple[str, str], list[Figures]]


@dataclass(frozen=True)
class Table:
    title: str
    figure: str
    unit: float
    # For each work, the command of each side.
    works: dict[str, dict[str, list[str]]]
    # Works on which Rowhouse is compared with itself.
    pairs: tuple[tuple[str, str], ...] = ()


class Sides:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options

    def rowhouse(self, mode: str, **flags: object) -> list[str]:
        flags["seconds"] = self.options.seconds
        words = [f"--{name}={value}" for name, value in flags.items()]
        return [self.options.rowhouse, "bench", mode, "--json", *words]

    def peer(self, program: str, mode: str, *sizes: int) -> list[str]:
        return [program, mode, *map(str, sizes), str(self.options.seconds)]

    def rows(self, mode: str, dim: int, batch: int, zipf: bool = False) -> dict[str, list[str]]:
        distribution = "zipf" if zipf else "uniform"
        return {
            OURS: self.rowhouse(mode, dim=dim, keys=KEYS, batch=batch, distribution=distribution),
            "ZeroMQ": self.peer(self.options.zmq_floor, mode, dim, batch),
            "Redis": self.peer(
                self.options.redis_bench, "zipf" if zipf else mode, dim, KEYS, batch
            ),
        }

    def dense(self, megabytes: int) -> dict[str, list[str]]:
        """Which is the floor depends on the size: small pieces stay in the processor's cache."""
        floor = partial(self.peer, self.options.zmq_floor, "dense", megabytes)
        return {
            OURS: self.rowhouse("dense", megabytes=megabytes),
            "ZeroMQ, one message": floor(1),
            "ZeroMQ, 512 KB pieces": floor(2 * megabytes),
        }

    def tables(self) -> list[Table]:
        sparse = {
            "16 floats": self.rows("sparse", 16, BATCH),
            "64 floats": self.rows("sparse", 64, BATCH),
            "16 floats, Zipf": self.rows("sparse", 16, BATCH, zipf=True),
        }
        growth: tuple[tuple[str, str], ...] = ()
        if self.options.huge:
            huge = "16 floats, 100 million rows"
            sparse[huge] = {OURS: self.rowhouse("sparse", dim=16, keys=100 * KEYS, batch=BATCH)}
            growth = ((huge, "16 floats"),)
        dense = {"4 MB": self.dense(4), "256 MB": self.dense(256)}
        latency = {"one row of 16 floats": self.rows("latency", 16, 1)}
        return [
            Table("Million keys per CPU second", "keys_per_cpu_second", 1e6, sparse, growth),
            Table("Server's bytes per row", "server_bytes_per_row", 1, sparse),
            Table("GB per CPU second", "bytes_per_cpu_second", 1e9, dense, (("256 MB", "4 MB"),)),
            Table("Median microseconds", "median_microseconds", 1, latency),
            Table("99th percentile, microseconds", "p99_microseconds", 1, latency),
        ]


def run(command: list[str]) -> Figures:
    process = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if process.returncode != 0:
        sys.exit(f"status {process.returncode} from: {' '.join(command)}")
    figures: Figures = json.loads(process.stdout)
    return figures


def print_table(table: Table, runs: Runs) -> None:
    """Each ratio is taken within a round; the median is over the rounds."""

    def values(work: str, side: str) -> list[float]:
        return [run[table.figure] / table.unit for run in runs[work, side] if table.figure in run]

    def ratio(ours: list[float], theirs: list[float]) -> str:
        return f"{median(a / b for a, b in zip(ours, theirs, strict=True)):.2f}"

    print(f"\n| Work | Side | {table.title} | Least to most | {OURS} / side |")
    print("|---|---|--:|--:|--:|")
    for work, sides in table.works.items():
        for side in sides:
            if own := values(work, side):
                spread = f"{min(own):.2f} to {max(own):.2f}"
                share = "" if side == OURS else ratio(values(work, OURS), own)
                print(f"| {work} | {side} | {median(own):.2f} | {spread} | {share} |")
    for first, second in table.pairs:
        print(f"\n{OURS}, {first} / {second}: {ratio(values(first, OURS), values(second, OURS))}")


def parse_options() -> argparse.Namespace:
    parser = new_parser(__doc__)
    add = parser.add_argument
    for peer in ("zmq_floor", "redis_bench"):
        add(f"--{peer}", default=str(BAZEL_BIN / "tools/bench" / peer), help="the binary")
    add("--seconds", type=float, default=2, help="the timed part of each run")
    add("--huge", action="store_true", help="also a table of 100 million rows, which takes 9 GB")
    options = parser.parse_args()
    for program in (options.rowhouse, options.zmq_floor, options.redis_bench, "redis-server"):
        if shutil.which(program) is None:
            parser.error(f"{program}: no such program; see --help")
    return options


def main() -> None:
    options = parse_options()
    os.sched_setaffinity(0, {options.core})
    tables = Sides(options).tables()
    sides = {
        (work, side): partial(run, command)
        for table in tables
        for work, commands in table.works.items()
        for side, command in commands.items()
    }
    runs = measure(sides, options.rounds)
    print(f"One core of {hardware()}. Rounds: {options.rounds}, of {options.seconds} s each.")
    print(f"Sparse tables have {KEYS:,} rows, and batches {BATCH:,} keys.")
    for table in tables:
        print_table(table, runs)


if __name__ == "__main__":
    main()
