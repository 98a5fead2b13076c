#!/usr/bin/env python3
"""Measures the disk tier: beside tables in memory, beside plain RocksDB, and at a large size.

Rows have 16 floats. Rates count the distinct keys of batches that are pulled and then pushed, and
the CPU time of client and server together, with their background threads.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from threading import Event, Thread

from rounds import hardware, measure, new_parser, positive
from row_servers import Server, steps

ROW_BYTES = 8 + 16 * 4


@contextmanager
def watch_size(folder: Path) -> Iterator[list[int]]:
    """Gives the folder's size ten times a second."""
    sizes: list[int] = []
    ended = Event()

    def watch() -> None:
        while not ended.wait(0.1):
            du = subprocess.run(["du", "-sB1", folder], capture_output=True, text=True, check=False)
            sizes.append(int(du.stdout.split()[0]))

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield sizes
    finally:
        ended.set()
        watcher.join()


def compare_with_memory(options: argparse.Namespace, scratch: Path) -> None:
    """A fifth of the table is in use, and fits the cache."""
    rows, used = options.rows // 2, options.rows // 10
    tier = (f"--disk_dir={scratch}/fit", f"--cache_gb={used * ROW_BYTES * 2.5 / 1e9}")
    with Server(options.rowhouse) as memory, Server(options.rowhouse, *tier) as tiered:
        for server in (memory, tiered):
            steps(server.store, f"fill,{rows}", f"uniform,{used},{options.seconds}")
        sides = {
            name: partial(steps, server.store, f"uniform,{used},1")
            for name, server in (("memory", memory), ("tier", tiered))
        }
        runs = measure(sides, 5 * options.rounds)
    ratios = [
        ours["keys_per_cpu_second"] / plain["keys_per_cpu_second"]
        for [plain], [ours] in zip(runs["memory"], runs["tier"], strict=True)
    ]
    print(f"With the rows in use cached: {median(ratios):.2f} of the rate without a tier.\n")


def compare_with_rocksdb(options: argparse.Namespace, scratch: Path) -> None:
    rows, seconds = options.rows, options.seconds
    cache_gb = rows * ROW_BYTES / 10 / 1e9
    # The first run under Zipf's law warms the cache.
    work = (f"fill,{rows}", *(f"{law},{rows},{seconds}" for law in ("zipf", "zipf", "uniform")))
    runs = {
        "RocksDB": steps(f"rocksdb,{scratch}/plain,{cache_gb}", *work),
        "Embedded": steps(f"embedded,{scratch}/embedded,{cache_gb}", *work),
    }
    with Server(options.rowhouse, f"--disk_dir={scratch}/served", f"--cache_gb={cache_gb}") as one:
        runs["One server"] = steps(one.store, *work)
        with watch_size(scratch / "served") as sizes:
            before = one.report()["tables"][0]["disk_writes"]
            while one.report()["tables"][0]["disk_writes"] - before < rows:
                steps(one.store, f"uniform,{rows},{seconds}")
    print("| Keys | Store | Keys per CPU second | To RocksDB | Keys per second |")
    print("|---|---|--:|--:|--:|")
    for law, index in (("Zipf", 2), ("Uniform", 3)):
        for name, run in runs.items():
            rate, wall = run[index]["keys_per_cpu_second"], run[index]["keys_per_second"]
            ratio = rate / runs["RocksDB"][index]["keys_per_cpu_second"]
            print(f"| {law} | {name} | {rate:,.0f} | {ratio:.1f} | {wall:,.0f} |")
    print(
        f"\nUnder rewriting the disk held up to {max(sizes) / rows / ROW_BYTES:.2f} times the rows."
    )


def measure_size(options: argparse.Namespace, scratch: Path) -> None:
    rows = options.large
    flags = (f"--disk_dir={scratch}", "--cache_gb=2", f"--snapshot_dir={scratch}")
    # Earlier snapshots would keep the files that merging replaces.
    with Server(options.rowhouse, *flags, "--snapshot_secs=1e6") as first:
        with watch_size(scratch) as sizes:
            filled, read = steps(first.store, f"fill,{rows}", f"check,{rows}")
        print(f"{rows:,} rows: written in {filled['seconds']:.0f} s; {first.report()['tables']}")
        print(f"A sample is exact, at {read['keys_per_second']:,.0f} keys a second.")
        stopped = time.monotonic()
    print(f"The last snapshot took {time.monotonic() - stopped:.1f} s.")
    print(f"The disk held {max(sizes):,} bytes at most.")
    print(f"Peak memory {first.peak_bytes / 1e9:.2f} GB; {first.cpu_seconds:.0f} CPU seconds.")
    started = time.monotonic()
    with Server(options.rowhouse, *flags) as second:
        steps(second.store, "check,1")
        print(f"After {time.monotonic() - started:.0f} s it serves again.")
        steps(second.store, f"check,{rows}")
    print(f"A sample is exact. Peak memory {second.peak_bytes / 1e9:.2f} GB.")


def main() -> None:
    parser = new_parser(__doc__)
    add = parser.add_argument
    add("folder", type=Path, help="on the disk to measure, which must take direct I/O")
    add("--rows", type=positive, default=10_000_000, help="of the table in the comparisons")
    add("--seconds", type=positive, default=20, help="of each of their runs")
    add("--large", type=positive, help="instead, fill one server with this many rows")
    options = parser.parse_args()
    print(hardware())
    for part in (measure_size,) if options.large else (compare_with_memory, compare_with_rocksdb):
        with tempfile.TemporaryDirectory(dir=options.folder) as scratch:
            part(options, Path(scratch))


if __name__ == "__main__":
    main()
