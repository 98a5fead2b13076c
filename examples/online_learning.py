"""Trains on a stream whose favourite items change, while a follower serves the best items.

Usage: python online_learning.py LEADER FOLLOWER, where these run:

    rowhouse serve --endpoints=127.0.0.1:6000
    rowhouse serve --endpoints=127.0.0.1:6100 --follow=127.0.0.1:6000
"""

import sys
import time

import rowhouse as rh
import rowhouse.torch as rt
import torch

USERS, ITEMS, BATCH, FAVOURITES = 100, 1000, 256, 5


def clicks(favourites: list[int]) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
    """Half of the items that are shown are favourites, and only those are clicked."""
    liked = torch.tensor(favourites)
    some_liked = liked[torch.randint(len(liked), (BATCH // 2,))]
    items = torch.cat([some_liked, torch.randint(ITEMS, (BATCH // 2,))])
    return torch.randint(USERS, (BATCH,)), items, torch.isin(items, liked).float()


def recommended(follower: rh.Database, user: int) -> list[int]:
    try:
        best, _ = follower["items"].top_k(follower["users"].pull([user]), k=FAVOURITES)
    except KeyError:  # The tables have yet to reach it.
        return []
    return sorted(best[0].tolist())


def main(leader: rh.Database, follower: rh.Database) -> None:
    torch.manual_seed(1)
    users, items = (
        rt.Embedding(leader.create_table(name, width=8, optimizer=rh.SGD(5), mean=0.3, spread=0.1))
        for name in ("users", "items")
    )
    optimizer = rt.Optimizer(torch.nn.ModuleList([users, items]))
    for first in (10, 500, 900):
        favourites = list(range(first, first + FAVOURITES))
        changed = time.monotonic()
        while recommended(follower, user=7) != favourites:
            user, item, clicked = clicks(favourites)
            logits = (users(user) * items(item)).sum(1)
            loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, clicked)
            loss.backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
        print(f"The follower recommends {favourites} after {time.monotonic() - changed:.1f} s")


if __name__ == "__main__":
    with rh.connect(sys.argv[1]) as trained, rh.connect(sys.argv[2]) as served:
        main(trained, served)
