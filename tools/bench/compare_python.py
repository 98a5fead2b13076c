#!/usr/bin/env python3
"""Compares the Python package with what it stands in for: the command, and PyTorch's embedding.

First `Tagger.predict` beside `rowhouse predict`, on one core, by CPU time; neither is charged for
loading the model. Then the test AUC of examples/deepfm.py's model, with each of the two embeddings.
Needs Rowhouse's wheel, and torch.
"""

import argparse
import os
import runpy
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean, median
from typing import Any

import rowhouse as rh  # type: ignore[import-not-found]
import rowhouse.torch as rt  # type: ignore[import-not-found]
import torch  # type: ignore[import-not-found]
from rounds import hardware, measure, new_parser, usage_of

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/deepfm.py"


def command_seconds(rowhouse: str, model: Path, lines: Path) -> float:
    def seconds(file: Path | str) -> float:
        command = [rowhouse, "predict", f"--model_dir={model}", str(file)]
        usage = usage_of(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        return usage.ru_utime + usage.ru_stime

    with tempfile.NamedTemporaryFile("w") as one_line:
        print("a", file=one_line, flush=True)
        return seconds(lines) - seconds(one_line.name)


def python_seconds(model: Path, lines: Path) -> float:
    """In a process without torch, whose objects would slow the garbage collector down."""
    program = f"""import rowhouse, time
tagger, texts = rowhouse.Tagger({str(model)!r}), open({str(lines)!r}).read().split("\\n")[:-1]
start = time.process_time()
answers = tagger.predict(texts)
print(time.process_time() - start)"""
    return float(subprocess.check_output([sys.executable, "-c", program]))


def deepfm_auc(example: Any, clicks: Path, ours: bool, seed: int) -> float:
    (keys, labels), (test_keys, test_labels) = (
        example.read(clicks / name) for name in ("train.csv", "test.csv")
    )
    torch.manual_seed(seed)
    if ours:
        table = rh.embedded().create_table(
            "rows", 1 + example.FACTORS, rh.Adagrad(0.03), spread=0.02, seed=seed
        )
        rows = rt.Embedding(table)
        sparse = rt.Optimizer(rows)
    else:
        distinct, ids = torch.cat([keys, test_keys]).unique(return_inverse=True)
        keys, test_keys = ids.split([len(keys), len(test_keys)])
        rows = torch.nn.Embedding(len(distinct), 1 + example.FACTORS, sparse=True)
        torch.nn.init.uniform_(rows.weight, -0.02, 0.02)
        sparse = torch.optim.Adagrad(rows.parameters(), 0.03)
    torch.manual_seed(seed)
    model = example.DeepFm(rows, keys.shape[1])
    dense = torch.optim.Adagrad(model.mlp.parameters(), 0.01)
    for _ in range(example.EPOCHS):
        for batch in torch.randperm(len(keys)).split(2 * example.BATCH):
            torch.nn.functional.binary_cross_entropy_with_logits(
                model(keys[batch]), labels[batch]
            ).backward()
            for optimizer in sparse, dense:
                optimizer.step()
                optimizer.zero_grad()
    return float(example.auc(model(test_keys).detach(), test_labels))


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("model", type=Path, help="a tagger's folder")
    parser.add_argument("lines", type=Path, help="texts for it, one on each line")
    parser.add_argument("clicks", type=Path, help="a folder with train.csv and test.csv")
    options = parser.parse_args()
    os.sched_setaffinity(0, {options.core})
    torch.set_num_threads(1)
    sides = {
        "command": partial(command_seconds, options.rowhouse, options.model, options.lines),
        "Python": partial(python_seconds, options.model, options.lines),
    }
    runs = measure(sides, options.rounds)
    share = median(theirs / ours for theirs, ours in zip(*runs.values(), strict=True))
    print(f"One core of {hardware()}. Tagger.predict has {share:.0%} of the command's rate.")
    example = argparse.Namespace(**runpy.run_path(str(EXAMPLE)))
    for name, ours in ("rowhouse.torch", True), ("torch.nn", False):
        scores = [deepfm_auc(example, options.clicks, ours, seed) for seed in range(3)]
        spread = f"{min(scores):.4f} to {max(scores):.4f}"
        print(f"DeepFM's AUC with {name}: {mean(scores):.4f}, from {spread}")


if __name__ == "__main__":
    main()
