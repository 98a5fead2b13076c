#!/usr/bin/env python3
"""Compares `--network=deepfm` with DeepFM in PyTorch and with LightGBM, on one core.

Give folders that have train.csv and test.csv, each as FOLDER[:LABEL[:ID,COLUMNS]]. Each peer gets
the best of three settings on held-out rows, and is charged for all three, but not for reading.
Rowhouse gets no flag but the label's, and is charged its whole process.

With --criteo, it instead measures the speed on a log from generate_clicks.py, beside a DeepFM of
the same sizes and batches. Needs GNU time, pandas, scikit-learn, lightgbm and torch.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import lightgbm  # type: ignore[import-not-found]
import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import torch  # type: ignore[import-not-found]
from rounds import hardware, measure, new_parser, usage_of
from sklearn.metrics import log_loss, roc_auc_score  # type: ignore[import-not-found]

nn = torch.nn
BINS = 64
TREES: list[dict[str, int]] = [
    {},
    {"num_leaves": 15, "min_data_per_group": 500, "cat_smooth": 100},
    {"num_leaves": 127, "min_data_per_group": 10, "cat_smooth": 3, "max_cat_threshold": 128},
]


class Result(NamedTuple):
    auc: float
    cpu_seconds: float


class Split:
    """Every tenth training row is held out."""

    def __init__(self, train: Any, test: Any, label: str, ids: list[str]) -> None:
        table = pd.concat([train, test], ignore_index=True)
        self.labels = pd.factorize(table.pop(label), sort=True)[0]
        categories = [*ids, *table.select_dtypes(exclude="number")]
        self.table = table.astype(dict.fromkeys(categories, "category"))
        row = np.arange(len(table))
        self.test = row >= len(train)
        self.held = ~self.test & (row % 10 == 0)
        self.train = ~self.test & ~self.held

    def ids(self) -> Any:
        """Numbers fall into quantile bins, and a column's values that come once share an id."""
        columns, first = [], 0
        for _, column in self.table.items():
            values = column
            if column.dtype != "category" and column.nunique() > BINS:
                edges = np.nanquantile(column[self.train], np.linspace(0, 1, BINS + 1))
                values = np.searchsorted(np.unique(edges), column)
            codes = pd.factorize(values, use_na_sentinel=False)[0] + 1
            codes[np.bincount(codes[self.train], minlength=codes.max() + 1)[codes] < 2] = 0
            codes = pd.factorize(codes)[0]
            columns.append(first + codes)
            first += codes.max() + 1
        return torch.tensor(np.stack(columns, axis=1))


class DeepFm(nn.Module):  # type: ignore[misc,name-defined]
    def __init__(self, ids: Any, factors: int, hidden: int, rate: float) -> None:
        super().__init__()
        self.rows = nn.Embedding(int(ids.max()) + 1, 1 + factors, sparse=True)
        nn.init.normal_(self.rows.weight, std=0.01)
        first, second = nn.Linear(factors * ids.shape[1], hidden), nn.Linear(hidden, hidden // 2)
        self.mlp = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), nn.Linear(hidden // 2, 1))
        groups = [{"params": self.rows.parameters(), "lr": rate}, {"params": self.mlp.parameters()}]
        self.optimizer = torch.optim.Adagrad(groups, 0.01)

    def forward(self, ids: Any) -> Any:
        rows = self.rows(ids)
        weights, factors = rows.split([1, rows.shape[2] - 1], -1)
        pairs = (factors.sum(1).square() - factors.square().sum(1)).sum(1) / 2
        return weights.sum((1, 2)) + pairs + self.mlp(factors.flatten(1))[:, 0]

    def timed_pass(self, ids: Any, labels: Any, batch_size: int) -> float:
        start = time.process_time()
        for batch in torch.randperm(len(ids)).split(batch_size):
            self.optimizer.zero_grad()
            logits = self(ids[batch])
            nn.functional.binary_cross_entropy_with_logits(logits, labels[batch]).backward()
            self.optimizer.step()
        return time.process_time() - start


def pytorch(split: Split) -> Result:
    ids, labels = split.ids(), torch.tensor(split.labels).float()
    seconds, best, auc = 0.0, np.inf, 0.0
    for rate in 0.01, 0.03, 0.1:
        torch.manual_seed(0)
        model, last = DeepFm(ids, 16, 128, rate), np.inf
        for _ in range(12):
            seconds += model.timed_pass(ids[split.train], labels[split.train], 256)
            held, test = (model(ids[rows]).sigmoid().detach() for rows in (split.held, split.test))
            if (loss := log_loss(split.labels[split.held], held)) >= last:
                break
            last = loss
            if loss < best:
                best, auc = loss, roc_auc_score(split.labels[split.test], test)
    return Result(auc, seconds)


def boosted(split: Split) -> Result:
    start, models = time.process_time(), []
    for settings in TREES:
        rows = lightgbm.Dataset(split.table[split.train], split.labels[split.train])
        held = rows.create_valid(split.table[split.held], split.labels[split.held])
        fixed = {"objective": "binary", "num_threads": 1, "verbose": -1}
        stop = lightgbm.early_stopping(20, verbose=False)
        models.append(lightgbm.train(fixed | settings, rows, 500, [held], callbacks=[stop]))
    seconds = time.process_time() - start
    best = min(models, key=lambda model: model.best_score["valid_0"]["binary_logloss"])
    scores = best.predict(split.table[split.test], num_threads=1)
    return Result(roc_auc_score(split.labels[split.test], scores), seconds)


def run_rowhouse(rowhouse: str, *arguments: str) -> dict[str, Any]:
    """The summary, with what the whole process used."""
    with tempfile.TemporaryDirectory() as folder:
        outputs = f"--model_dir={folder}/model", f"--summary={folder}/summary"
        # Our own children would inherit our peak of memory, which is larger.
        meter = "time", "--format=%M", f"--output={folder}/peak"
        command = [*meter, rowhouse, *arguments, "--network=deepfm", *outputs]
        usage = usage_of(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        summary: dict[str, Any] = json.loads(Path(folder, "summary").read_text())
        peak_bytes = 1024 * int(Path(folder, "peak").read_text())
        epochs = Path(folder, "model").glob("epoch_*")
        model_bytes = max(sum(file.stat().st_size for file in epoch.iterdir()) for epoch in epochs)
    return summary | {
        "seconds": usage.ru_utime + usage.ru_stime,
        "sizes": f"{model_bytes / 1e6:,.0f} MB | {peak_bytes / 1e6:,.0f} MB",
        "auc": summary["history"][-1]["auc"],
    }


def ours(rowhouse: str, folder: Path, label: str) -> Result:
    files = f"--input={folder}/train.csv", f"--test_input={folder}/test.csv"
    summary = run_rowhouse(rowhouse, "train", *files, f"--tag_column={label}")
    return Result(summary["auc"], summary["seconds"])


def compare_tables(options: argparse.Namespace) -> None:
    print("| AUC (CPU seconds) | Rowhouse | PyTorch | LightGBM | Of PyTorch's time |")
    print("|---|--:|--:|--:|--:|")
    for given in options.tables:
        name, label, ids = (*given.split(":"), "", "")[:3]
        folder, label = Path(name), label or "label"
        train, test = (pd.read_csv(folder / file) for file in ("train.csv", "test.csv"))
        split = Split(train, test, label, ids.split(",") if ids else [])
        sides = {
            "Rowhouse": partial(ours, options.rowhouse, folder, label),
            "PyTorch": partial(pytorch, split),
            "LightGBM": partial(boosted, split),
        }
        runs = measure(sides, options.rounds)
        cells = [
            f"{side[0].auc:.4f} ({median(run[1] for run in side):.2f})" for side in runs.values()
        ]
        pairs = zip(runs["Rowhouse"], runs["PyTorch"], strict=True)
        share = median(own.cpu_seconds / other.cpu_seconds for own, other in pairs)
        print(f"| {folder.name} | {' | '.join(cells)} | {share:.2f} |", flush=True)


def compare_speed(options: argparse.Namespace) -> None:
    """PyTorch trains on the first rows only, whose smaller table is in its favour."""
    train, test = options.criteo
    table = pd.read_csv(train, sep="\t", header=None, nrows=500_000).rename(columns=str)
    split = Split(table, table[:0], "0", [])
    ids, labels = split.ids(), torch.tensor(split.labels).float()
    print(
        "| AUC | Examples per CPU second | PyTorch's | Ratio | Of the loops | Model | Peak memory |"
    )
    print("|--:" * 7 + "|")
    for _ in range(options.rounds):
        run = run_rowhouse(options.rowhouse, "train", f"--input={train}", f"--test_input={test}")
        settings = run["settings"]
        model = DeepFm(ids, settings["emb_dim"], settings["hid_dim"], 0.03)
        theirs = len(ids) / model.timed_pass(ids, labels, settings["batch_size"])
        whole, loop = run["examples"] / run["seconds"], run["examples"] / run["train_seconds"]
        ratios = f"{whole / theirs:.1f} | {loop / theirs:.1f}"
        rates = f"{whole:,.0f} | {theirs:,.0f}"
        print(f"| {run['auc']:.4f} | {rates} | {ratios} | {run['sizes']} |", flush=True)


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("tables", nargs="*", help="each as FOLDER[:LABEL[:ID,COLUMNS]]")
    parser.add_argument("--criteo", nargs=2, metavar=("TRAIN", "TEST"), help="time on these logs")
    options = parser.parse_args()
    os.sched_setaffinity(0, {options.core})
    torch.set_num_threads(1)
    print(f"One core of {hardware()}. PyTorch {torch.__version__}.\n")
    compare_speed(options) if options.criteo else compare_tables(options)


if __name__ == "__main__":
    main()
