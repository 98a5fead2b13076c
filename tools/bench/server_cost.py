#!/usr/bin/env python3
"""Measures what one training example costs a server, and projects how many trainers it can feed.

One server and two trainers run for a pass. Bytes are those of the loopback device, so run it where
that is otherwise idle, as under `unshare -rn sh -c 'ip link set lo up && ...'`.
"""

import json
import os
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from rounds import hardware, measure, new_parser, usage_of

TRAINERS = 2
# 25 Gbit a second in each direction; a pull and its push travel in opposite ones.
LINK_BYTES_A_SECOND = 2 * 25e9 / 8
JOBS = {
    "sync, batch 5": ["--batch_size=5"],
    "sync, batch 500": ["--batch_size=500"],
    "geo, batch 5": ["--batch_size=5", "--strategy=geo"],
}


@dataclass(frozen=True)
class Cost:
    """For one example."""

    server_seconds: float
    trainer_seconds: float
    wire_bytes: float


def loopback_bytes() -> int:
    lines = (line.split() for line in Path("/proc/net/dev").read_text().splitlines())
    return next(int(fields[1]) for fields in lines if fields[0] == "lo:")


def free_endpoint() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    usage = usage_of(process)
    return usage.ru_utime + usage.ru_stime


def run(rowhouse: str, data: Path, flags: list[str]) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        job = [rowhouse, f"--endpoints={free_endpoint()}", f"--trainers={TRAINERS}", *flags]
        job += ["--pass_num=1", "--shared_memory=0", f"--model_dir={scratch}/model"]
        summaries = [Path(scratch, f"{trainer}.json") for trainer in range(TRAINERS)]
        roles = [["--role=pserver"]] + [
            ["--role=trainer", f"--trainer_id={trainer}", f"--summary={summary}"]
            for trainer, summary in enumerate(summaries)
        ]
        before = loopback_bytes()
        processes = [
            subprocess.Popen(job + role, cwd=data, stdout=subprocess.DEVNULL) for role in roles
        ]
        server, *trainers = [cpu_seconds(process) for process in processes]
        examples = sum(json.loads(summary.read_text())["examples"] for summary in summaries)
    return Cost(server / examples, sum(trainers) / examples, (loopback_bytes() - before) / examples)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("data", type=Path, help="a folder that `rowhouse prepare` wrote")
    options = parser.parse_args()
    os.sched_setaffinity(0, {options.core})
    rowhouse = str(Path(options.rowhouse).resolve())
    sides = {name: partial(run, rowhouse, options.data, flags) for name, flags in JOBS.items()}
    runs = measure(sides, options.rounds)
    print(f"One core of {hardware()}.\n")
    print("| Job | Server µs | Trainer µs | KB | Trainers for a core | Trainers for a link |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, costs in runs.items():
        server = median(cost.server_seconds for cost in costs)
        trainer = median(cost.trainer_seconds for cost in costs)
        wire = median(cost.wire_bytes for cost in costs)
        print(
            f"| {name} | {server * 1e6:.2f} | {trainer * 1e6:.1f} | {wire / 1e3:.2f} "
            f"| {trainer / server:.1f} | {LINK_BYTES_A_SECOND * trainer / wire:,.0f} |"
        )


if __name__ == "__main__":
    main()
