#!/usr/bin/env python3
"""Checks the gradients of --use_cuda=1 against PyTorch's, then times both on the same GPU.

Rates are examples in a second of the training loop, by the clock on the wall. Rowhouse's loop also
reads, shuffles and uploads its batches, and opens the GPU's streams. PyTorch gets its batches
sorted by length, padded and already on the GPU. Needs torch and safetensors.
"""

import argparse
import functools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import torch  # type: ignore[import-not-found]
import torch_cuda_tagspace as peer
from rounds import hardware, measure, new_parser, positive
from safetensors.torch import load_file
from torch_tagspace import MARGIN, Row, read_rows

# Of the length of a table's gradient. Most of it is the rounding of the saved weights.
TOLERANCE = 1e-3
MOST_PYTORCH_STEPS = 2000


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch
        self.rows = list(read_rows(options.data / "train_data"))
        random.Random(1).shuffle(self.rows)

    def rowhouse(self, **given: object) -> float:
        """Trains, and returns the rate."""
        summary = self.scratch / "summary.json"
        flags = {
            "train_dir": self.options.data / "train_data",
            "vocab_text_path": self.options.data / "vocab_text.txt",
            "vocab_tag_path": self.options.data / "vocab_tag.txt",
            "model_dir": self.scratch / "model",
            "summary": summary,
            "pass_num": self.options.passes,
            "print_batch": 1000,
        } | given
        command = [self.options.rowhouse, *(f"--{name}={value}" for name, value in flags.items())]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        result = json.loads(summary.read_text())
        return float(result["examples"] / result["train_seconds"])

    def weights(self, epoch: int, precision: torch.dtype) -> peer.Weights:
        saved = load_file(self.scratch / f"check/epoch_{epoch}/weights.safetensors", device="cuda")
        return {name: table.to(precision).requires_grad_() for name, table in saved.items()}

    def check_gradients(self, size: int) -> float:
        """With one batch in a pass, plain SGD shows its gradient as the step between two epochs."""
        rows = self.rows[:size]
        folder = self.scratch / f"rows_{size}"
        folder.mkdir()
        lines = (f"{row.tag},{' '.join(map(str, row.words))}\n" for row in rows)
        (folder / "rows.csv").write_text("".join(lines))
        self.rowhouse(
            use_cuda=1,
            train_dir=folder,
            model_dir=self.scratch / "check",
            batch_size=size,
            pass_num=2,
            base_lr=1,
            margin=2,
            neg_size=2**31 - 1,  # every other tag
        )
        before, after = self.weights(1, torch.float64), self.weights(2, torch.float64)
        every_other = torch.arange(1, len(before["tag_emb"]), device="cuda")
        peer.loss(before, peer.to_gpu(rows), every_other, margin=2).backward()
        errors = {
            name: float(((table - after[name] - table.grad).norm() / table.grad.norm()).detach())
            for name, table in before.items()
        }
        if not all(error <= TOLERANCE for error in errors.values()):
            sys.exit(f"at batch {size} the gradients are off, by these shares: {errors}")
        return max(errors.values())

    def batches(self, size: int) -> list[peer.Batch]:
        """Sorted by length 20 batches at a time, as the benchmark's reader does."""
        groups: list[list[Row]] = []
        for first in range(0, min(len(self.rows), size * MOST_PYTORCH_STEPS), 20 * size):
            rows = sorted(self.rows[first : first + 20 * size], key=lambda row: len(row.words))
            groups += [rows[i : i + size] for i in range(0, len(rows), size)]
        return [peer.to_gpu(group) for group in groups]

    def sides(self, size: int) -> dict[str, Callable[[], float]]:
        batches = self.batches(size)
        eager = functools.partial(peer.step, self.weights(1, torch.float32), margin=MARGIN)
        replay = peer.graphed(eager, batches)
        return {
            "Rowhouse, GPU": lambda: self.rowhouse(use_cuda=1, batch_size=size),
            "PyTorch": lambda: peer.rate(eager, batches),
            "PyTorch, CUDA graphs": lambda: peer.rate(replay, batches),
            "Rowhouse, one core": lambda: self.rowhouse(use_cuda=0, batch_size=size),
        }


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("data", type=Path, help="a folder that `rowhouse prepare` wrote")
    parser.add_argument("--passes", type=positive, default=3, help="Rowhouse's --pass_num")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("PyTorch sees no GPU")
    os.sched_setaffinity(0, {options.core})
    print(f"{torch.cuda.get_device_name()}; one core of {hardware()}. PyTorch {torch.__version__}.")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        error = max(bench.check_gradients(size) for size in (5, 500))
        print(f"Each table's gradient is within {error:.1e} of its length from PyTorch's.\n")
        print("| Batch | Run | Examples per second | Least to most | Rowhouse on the GPU, to it |")
        print("|--:|---|--:|--:|--:|")
        for size in (5, 500):
            runs = measure(bench.sides(size), options.rounds)
            for name, rates in runs.items():
                pairs = zip(runs["Rowhouse, GPU"], rates, strict=True)
                ratio = median(ours / theirs for ours, theirs in pairs)
                spread = f"{min(rates):,.0f} to {max(rates):,.0f}"
                print(f"| {size} | {name} | {median(rates):,.0f} | {spread} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
