"""The look-ups and steps of all modules on one database, and what has been fetched ahead."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray

from .._arrays import Bags, Floats, Keys
from .._client import Client, Group, TableRef
from .._table import Table


@dataclass(eq=False)
class Lookup:
    """Bags of a table. It owns its arrays, as the caller may reuse the tensors behind them."""

    table: Table
    keys: Keys
    offsets: Keys | None = None
    weights: Floats | None = None
    means: bool = False

    def __len__(self) -> int:
        return len(self.keys if self.offsets is None else self.offsets)

    def matches(self, other: "Lookup") -> bool:
        pairs = (
            (self.keys, other.keys),
            (self.offsets, other.offsets),
            (self.weights, other.weights),
        )
        return (self.table, self.means) == (other.table, other.means) and all(
            ours is theirs if ours is None or theirs is None else np.array_equal(ours, theirs)
            for ours, theirs in pairs
        )

    def keeping(self, kept: NDArray[np.bool_]) -> "Lookup":
        """The same bags with only some of the keys. A mean is then over those."""
        before = np.concatenate([[0], kept.cumsum()]).astype(np.uint64)
        return replace(
            self,
            keys=self.keys[kept],
            offsets=before[:-1] if self.offsets is None else before[self.offsets],
            weights=None if self.weights is None else self.weights[kept],
        )

    def with_rows(self, rows: torch.Tensor) -> tuple[TableRef, Bags]:
        bags = Bags(self.keys, rows.numpy(), self.offsets, self.weights, self.means)
        return self.table._reference, bags


Gradients = Sequence[tuple[Lookup, torch.Tensor]]


class Traffic:
    """Rows that were fetched ahead last until they are used, or until the next step."""

    def __init__(self, client: Client) -> None:
        self._client = weakref.proxy(client)
        self._announced: list[Lookup] = []
        self._fetched: list[tuple[Lookup, torch.Tensor]] = []
        self._under_way: int | None = None
        # By table name, the learning rate that an optimiser has last set.
        self.rates: dict[str, float] = {}

    @staticmethod
    def of(table: Table) -> "Traffic":
        traffic: Traffic = table._client.traffic or Traffic(table._client)
        table._client.traffic = traffic
        return traffic

    def announce(self, lookup: Lookup) -> None:
        self._announced.append(lookup)

    def wait(self) -> None:
        future, self._under_way = self._under_way, None
        if future is not None:
            fetched, self._fetched = self._fetched, []  # They are unset if the wait fails.
            self._client.wait(future)
            self._fetched = fetched

    def forget(self) -> None:
        """For when rows have been changed in another way than by a step."""
        self._fetched = []

    def _start(self, gradients: Gradients, lookups: list[Lookup], group: Group | None) -> None:
        self.wait()
        fetched = [
            (one, torch.empty(len(one), one.table.width, dtype=torch.float32, device="cpu"))
            for one in lookups
        ]
        pushes = [lookup.with_rows(rows) for lookup, rows in gradients]
        pulls = [lookup.with_rows(rows) for lookup, rows in fetched]
        self._under_way = self._client.start_step(pushes, pulls, group)
        self._fetched += fetched

    def fetch(self, lookup: Lookup) -> torch.Tensor:
        """If the look-up was announced, all others that were come with it."""
        with self._client.turn():
            self.wait()
            if not any(lookup.matches(other) for other, _ in self._fetched):
                lookups = [lookup]
                if any(map(lookup.matches, self._announced)):
                    lookups, self._announced = self._announced, []
                self._start([], lookups, None)
                self.wait()
            places = (
                i
                for i, (other, _) in enumerate(self._fetched)
                if other is lookup or lookup.matches(other)
            )
            return self._fetched.pop(next(places))[1]

    def step(self, gradients: Gradients, group: Group | None) -> None:
        """Returns when the gradients are applied; or at once, if it also fetches and is alone.

        A large push travels only while its sender waits. A rank that went on into a collective of
        torch.distributed would leave the others waiting for the rest of its push.
        """
        with self._client.turn():
            self.wait()
            lookups, self._announced, self._fetched = self._announced, [], []
            self._start(gradients, lookups, group)
            if not lookups or group is not None:
                self.wait()
