"""DeepFM on a click log, with its embeddings on Rowhouse servers and its MLP under DDP.

    rowhouse serve --snapshot_dir=snapshots &
    torchrun --standalone --nproc-per-node=2 deepfm.py 127.0.0.1:6000 train.csv test.csv

The first column of each CSV file is a label, 0 or 1, and the others are categories or ids. Each
epoch ends with a checkpoint, from which the same command goes on after a crash.
"""

import csv
import itertools
import sys
from pathlib import Path

import numpy as np
import rowhouse as rh
import rowhouse.torch as rt
import torch
import torch.distributed as distributed
from torch import nn

FACTORS, BATCH, EPOCHS = 16, 128, 3


def read(path: str) -> tuple[torch.Tensor, torch.Tensor]:
    """A key for each cell, and the labels. Keys are hashes, so there is no vocabulary."""
    with Path(path).open(newline="", encoding="utf-8") as file:
        labels, *fields = zip(*csv.reader(file), strict=True)
    keys = np.stack([rh.hash_keys(cells, field=name) for name, *cells in fields], axis=1)
    return torch.from_numpy(keys.view(np.int64)), torch.tensor(list(map(float, labels[1:])))


class DeepFm(nn.Module):
    def __init__(self, rows: nn.Module, fields: int) -> None:
        super().__init__()
        self.rows = rows
        self.mlp = nn.Sequential(nn.Linear(fields * FACTORS, 64), nn.ReLU(), nn.Linear(64, 1))

    def forward(self, keys: torch.Tensor) -> torch.Tensor:
        weights, factors = self.rows(keys).split([1, FACTORS], -1)
        pairs = (factors.sum(1).square() - factors.square().sum(1)).sum(1) / 2
        logits: torch.Tensor = weights.sum((1, 2)) + pairs + self.mlp(factors.flatten(1))[:, 0]
        return logits


def auc(scores: torch.Tensor, labels: torch.Tensor) -> float:
    """The chance that a click scores above a row without one."""
    ranked = labels[scores.argsort()].double()
    return float(((1 - ranked).cumsum(0) * ranked).sum() / (ranked.sum() * (1 - ranked).sum()))


def main(endpoints: str, train_path: str, test_path: str) -> None:
    distributed.init_process_group("gloo")
    rank, ranks = distributed.get_rank(), distributed.get_world_size()
    torch.manual_seed(0)
    (keys, labels), (test_keys, test_labels) = read(train_path), read(test_path)
    with rh.connect(endpoints) as db:
        table = db.create_table("features", 1 + FACTORS, rh.Adagrad(0.03), spread=0.02)
        rows = rt.Embedding(table)
        model = nn.parallel.DistributedDataParallel(DeepFm(rows, keys.shape[1]))
        dense, sparse = torch.optim.Adagrad(model.parameters(), 0.01), rt.Optimizer(model)
        saved = db.checkpoints()
        distributed.barrier()  # All ranks must see the same list.
        if not saved:
            rt.checkpoint("epoch0", model, dense, sparse, extra=0)
        done = rt.restore(saved[-1], model, dense, sparse) if saved else 0
        for epoch in range(done + 1, EPOCHS + 1):
            # Every rank must take the same number of steps.
            own = torch.randperm(len(keys) - len(keys) % ranks)[rank::ranks]
            for batch, upcoming in itertools.pairwise([*torch.split(own, BATCH), own[:0]]):
                logits = model(keys[batch])
                loss = nn.functional.binary_cross_entropy_with_logits(logits, labels[batch])
                loss.backward()  # type: ignore[no-untyped-call]
                rows.prefetch(keys[upcoming])  # It travels with the step.
                for optimizer in sparse, dense:
                    optimizer.step()
                    optimizer.zero_grad()
            rt.checkpoint(f"epoch{epoch}", model, dense, sparse, extra=epoch)
            with torch.no_grad():
                score = auc(model.module(test_keys), test_labels)
            if rank == 0:
                print(f"epoch {epoch}: test AUC {score:.6f}, {len(table)} rows", flush=True)
    distributed.destroy_process_group()


if __name__ == "__main__":
    main(*sys.argv[1:])
