"""A two-tower recommender whose tables are in this process. It ends with each user's best items.

    python two_tower.py likes.csv

The CSV file has the columns `user` and `item`, both integers, in the order of time. Each user's
last item is held out, to see whether it is among the ten that are recommended.
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path

import rowhouse as rh
import rowhouse.torch as rt
import torch
from torch import nn

WIDTH, BATCH, EPOCHS = 32, 256, 5


class TwoTowers(nn.Module):
    def __init__(self, users: rh.Table, items: rh.Table) -> None:
        super().__init__()
        self.user_tower = nn.Sequential(rt.Embedding(users), nn.Linear(WIDTH, WIDTH))
        # An item's vector is its row, so the table itself can be searched.
        self.item_tower = rt.Embedding(items)

    def forward(self, users: torch.Tensor, items: torch.Tensor) -> torch.Tensor:
        """The loss of telling each user's item from the others of the batch."""
        scores = self.user_tower(users) @ self.item_tower(items).T
        return nn.functional.cross_entropy(scores, torch.arange(len(scores)))


def main(path: str) -> None:
    liked: dict[int, list[int]] = defaultdict(list)
    with Path(path).open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            liked[int(row["user"])].append(int(row["item"]))
    held_out = {user: own.pop() for user, own in liked.items() if len(own) > 1}
    pairs = torch.tensor([(user, item) for user, own in liked.items() for item in own])

    torch.manual_seed(0)
    with rh.embedded() as db:
        users, items = (
            db.create_table(name, WIDTH, rh.RowwiseAdagrad(0.1), spread=0.1)
            for name in ("users", "items")
        )
        model = TwoTowers(users, items)
        optimizers = torch.optim.Adam(model.parameters(), 0.003), rt.Optimizer(model)
        for _ in range(EPOCHS):
            for batch in torch.split(pairs[torch.randperm(len(pairs))], BATCH):
                model(*batch.T).backward()
                for optimizer in optimizers:
                    optimizer.step()
                    optimizer.zero_grad()

        with torch.no_grad():
            queries = model.user_tower(torch.tensor(list(held_out)))
        best, _ = items.top_k(queries.numpy(), k=10, exclude=[liked[user] for user in held_out])
        hits = sum(item in own for item, own in zip(held_out.values(), best.tolist(), strict=True))
        print(f"for user {next(iter(held_out))}: {best[0].tolist()}")
        print(f"recall@10 among {len(items)} items: {hits / len(held_out):.3f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
