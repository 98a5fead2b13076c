#!/usr/bin/env python3
"""Measures an embedding step beside FBGEMM, and an exact search beside Faiss, on one core.

The step is a look-up, backward pass and update of 26 features with 40,000 rows of 16 floats each,
on batches of 2,048 with one Zipf-distributed id for each feature. The search is for the 10 best of
a million rows of 64 floats, for 100 queries. Needs torch, the matching fbgemm-gpu-cpu, faiss-cpu,
Rowhouse's wheel, and: bazel build //:rowhouse //tools/bench:embedding_bench
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import faiss  # type: ignore[import-not-found]
import numpy as np
import rowhouse as rh  # type: ignore[import-not-found]
import rowhouse.torch as rt  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
from fbgemm_gpu import (  # type: ignore[import-not-found]
    split_table_batched_embeddings_ops_training as tbe,
)
from rounds import BAZEL_BIN, hardware, measure, new_parser

FEATURES, BATCH, WIDTH, ROWS, STEPS = 26, 2048, 16, 40_000, 40
QUERIES, SEARCHED_ROWS, SEARCH_WIDTH, K = 100, 1_000_000, 64, 10

# For each work and side, what measures its rate. A work's first side is the peer.
Sides = dict[tuple[str, str], Callable[[], float]]


def rate_of(
    work: Callable[[], object], units: int, clock: Callable[[], float] = time.process_time
) -> float:
    """After a run to warm up, as many runs as fill a second."""
    work()
    start, runs = clock(), 0
    while clock() - start < 1:
        work()
        runs += 1
    return runs * units / (clock() - start)


def own_rate(*command: object) -> float:
    return float(json.loads(subprocess.check_output([str(word) for word in command]))["rate"])


def fbgemm_rate(ids: torch.Tensor, optimizer: str) -> float:
    tables = tbe.SplitTableBatchedEmbeddingBagsCodegen(
        [(ROWS, WIDTH, tbe.EmbeddingLocation.HOST, tbe.ComputeDevice.CPU)] * FEATURES,
        optimizer=getattr(tbe.OptimType, f"EXACT_{optimizer.upper()}"),
        learning_rate=0.05,
    )
    offsets, gradient = torch.arange(FEATURES * BATCH + 1), torch.randn(BATCH, FEATURES * WIDTH)

    def steps() -> None:
        for batch in ids:
            tables(batch.flatten(), offsets).backward(gradient)

    return rate_of(steps, ids.numel())


def module_rate(ids: torch.Tensor, optimizer: str, address: tuple[str, int] | None = None) -> float:
    """Through rowhouse.torch, as a model would call it, and without fetching ahead."""

    def cpu_seconds() -> float:
        """With the server's. This is the number that Linux gives a process's CPU clock."""
        return time.process_time() + (time.clock_gettime(~address[1] << 3 | 2) if address else 0)

    with rh.connect(address[0]) if address else rh.embedded() as db:
        kind = rh.Adagrad if optimizer == "adagrad" else rh.RowwiseAdagrad
        table = db.create_table("rows", WIDTH, kind(0.05))
        table.assign(np.arange(FEATURES * ROWS), np.zeros((FEATURES * ROWS, WIDTH), np.float32))
        bag = rt.EmbeddingBag(table, mode="sum")
        sparse = rt.Optimizer(bag)
        offsets, gradient = torch.arange(FEATURES * BATCH), torch.randn(FEATURES * BATCH, WIDTH)

        def steps() -> None:
            for batch in ids:
                bag(batch.flatten(), offsets).backward(gradient)
                sparse.step()
                sparse.zero_grad()

        rate = rate_of(steps, ids.numel(), cpu_seconds)
        db.drop_table("rows")
        return rate


@contextmanager
def server(rowhouse: str) -> Iterator[tuple[str, int]]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        endpoint = f"127.0.0.1:{free.getsockname()[1]}"
    with subprocess.Popen([rowhouse, "serve", f"--endpoints={endpoint}"]) as process:
        try:
            yield endpoint, process.pid
        finally:
            process.terminate()


def step_sides(bench: str, scratch: Path, address: tuple[str, int]) -> Sides:
    random = np.random.default_rng(0)
    odds = np.arange(1, ROWS + 1) ** -1.05
    ids = random.permutation(ROWS)[
        random.choice(ROWS, (STEPS, FEATURES, BATCH), p=odds / odds.sum())
    ]
    # In Rowhouse the features share one table, and no two share a key.
    keys = ids + ROWS * np.arange(FEATURES)[:, None]
    keys.tofile(scratch / "ids")
    sides: Sides = {}
    for optimizer in ("adagrad", "rowwise_adagrad"):
        ours = partial(own_rate, bench, "step", scratch / "ids", optimizer)
        work = f"ids, {optimizer}"
        sides[work, "FBGEMM"] = partial(fbgemm_rate, torch.tensor(ids), optimizer)
        sides[work, "C++, embedded"] = ours
        sides[work, "C++, one server"] = partial(ours, *address, "shared")
        sides[work, "C++, one server, TCP"] = partial(ours, *address, "tcp")
        in_python = partial(module_rate, torch.tensor(keys), optimizer)
        sides[work, "Python, embedded"] = in_python
        sides[work, "Python, one server"] = partial(in_python, address)
    return sides


def search_sides(bench: str, scratch: Path) -> Sides:
    shape = (QUERIES + SEARCHED_ROWS, SEARCH_WIDTH)
    vectors = np.random.default_rng(1).standard_normal(shape, dtype=np.float32)
    vectors.tofile(scratch / "vectors")
    queries, rows = vectors[:QUERIES], vectors[QUERIES:]
    index = faiss.IndexFlatIP(SEARCH_WIDTH)
    index.add(rows)
    scores = torch.from_numpy(queries).double() @ torch.from_numpy(rows).double().T
    plain = scores.topk(K).indices.flatten().tolist()

    def ours() -> float:
        rate = own_rate(bench, "search", scratch / "vectors", scratch / "best")
        if list(map(int, (scratch / "best").read_text().split())) != plain:
            sys.exit("the keys that Rowhouse found differ from a plain computation's")
        return rate

    def theirs() -> float:
        """Faiss uses BLAS only from some number of queries on, so it gets the better way."""
        rates = []
        for threshold in (0, 2**30):
            faiss.cvar.distance_compute_blas_threshold = threshold
            rates.append(rate_of(lambda: index.search(queries, K), QUERIES))
        return max(rates)

    return {("queries", "Faiss, flat"): theirs, ("queries", "embedded"): ours}


def print_table(runs: dict[tuple[str, str], list[float]]) -> None:
    """Each ratio is taken within a round; the median is over the rounds."""
    print("| Work | Side | In a CPU second | Least to most | To the peer |")
    print("|---|---|--:|--:|--:|")
    peers: dict[str, list[float]] = {}
    for (work, side), rates in runs.items():
        pairs = zip(rates, peers.setdefault(work, rates), strict=True)
        ratio = median(ours / theirs for ours, theirs in pairs)
        spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
        print(f"| {work} | {side} | {median(rates):,.0f} | {spread} | {ratio:.2f} |")


def parse_options() -> argparse.Namespace:
    parser = new_parser(__doc__)
    bench = str(BAZEL_BIN / "tools/bench/embedding_bench")
    parser.add_argument("--embedding_bench", default=bench, help="the binary")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    os.sched_setaffinity(0, {options.core})
    torch.set_num_threads(1)
    faiss.omp_set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch, server(options.rowhouse) as address:
        sides = step_sides(options.embedding_bench, Path(scratch), address)
        sides |= search_sides(options.embedding_bench, Path(scratch))
        runs = measure(sides, options.rounds)
    print(f"One core of {hardware()}. PyTorch {torch.__version__}, Faiss {faiss.__version__}.\n")
    print_table(runs)


if __name__ == "__main__":
    main()
