#!/usr/bin/env python3
"""Measures what the change log costs: with --durable, beside Redis, and for a follower's leader.

The logs are in TMPDIR. CPU time is that of client and server, without the kernel's write-back.
"""

import json
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from statistics import median

from rounds import BAZEL_BIN, hardware, measure, new_parser
from row_servers import Figures, Server, steps

ROWS, SECONDS = 1_000_000, 4


def figures_of(*command: object) -> Figures:
    return dict(json.loads(subprocess.check_output(list(map(str, command)))))


def followed(rowhouse: str, flags: list[str], follower_flags: list[str] | None) -> Figures:
    """A leader's cost for a key, and the longest lag of any follower that it has."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        leader = stack.enter_context(Server(rowhouse, f"--snapshot_dir={folder}", *flags))
        steps(leader.store, f"fill,{ROWS}")
        if follower_flags is None:
            return steps(leader.store, f"paced,{ROWS},{SECONDS}")[0]
        follower = stack.enter_context(
            Server(rowhouse, f"--follow={leader.endpoint}", *follower_flags)
        )
        steps(follower.store, f"check,{ROWS}")
        pushing = stack.enter_context(ThreadPoolExecutor()).submit(
            steps, leader.store, f"paced,{ROWS},{SECONDS}"
        )
        lag = 0.0
        while not pushing.done():
            lag = max(lag, follower.report()["lag_seconds"])
            time.sleep(0.3)
        return pushing.result()[0] | {"lag": lag}


def main() -> None:
    options = new_parser(__doc__).parse_args()
    print(hardware())
    bench = options.rowhouse, "bench", "sparse", "--json", f"--seconds={SECONDS}"
    redis = BAZEL_BIN / "tools/bench/redis_bench", "fsync", 16, ROWS, 4096, SECONDS
    commands = {
        "No log": bench,
        "`--durable`": (*bench, "--durable"),
        "`--durable --fsync`": (*bench, "--durable", "--fsync"),
        "Redis, `appendfsync always`": redis,
    }
    pinned = "taskset", "--cpu-list", options.core
    runs = measure(
        {name: partial(figures_of, *pinned, *run) for name, run in commands.items()}, options.rounds
    )
    print("| Server | Keys per CPU second | To no log | Keys per second |\n|---|--:|--:|--:|")
    for name, each in runs.items():
        rates = [run["keys_per_cpu_second"] for run in each]
        pairs = zip(rates, runs["No log"], strict=True)
        ratio = median(rate / plain["keys_per_cpu_second"] for rate, plain in pairs)
        wall = median(run["keys_per_second"] for run in each)
        print(f"| {name} | {median(rates):,.0f} | {ratio:.2f} | {wall:,.0f} |")

    print(
        "\n| Leader | Follower | The leader's CPU time rises by | Longest lag |\n|---|---|--:|--:|"
    )
    links = {"None": None, "Same machine": [], "Over TCP": ["--shared_memory=0"]}
    for kind, flags in ("No log", []), ("`--durable`", ["--durable"]):
        sides = {
            name: partial(followed, options.rowhouse, flags, link) for name, link in links.items()
        }
        runs = measure(sides, options.rounds)
        alone = runs.pop("None")
        for name, each in runs.items():
            cost = "server_ns_per_key"
            more = median(run[cost] / base[cost] - 1 for run, base in zip(each, alone, strict=True))
            print(f"| {kind} | {name} | {more:.0%} | {max(run['lag'] for run in each):.3f} s |")


if __name__ == "__main__":
    main()
