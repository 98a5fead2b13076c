"""One table's calls, on NumPy arrays."""

import operator
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _table_files
from ._arrays import Bags, Floats, Keys, as_floats, as_keys, as_rows
from ._client import TableRef
from ._errors import Error, InputError

if TYPE_CHECKING:
    from ._database import Database

_MAX_UINT64 = 2**64 - 1
_NO_KEY = _MAX_UINT64
_END_OF_SCAN = _MAX_UINT64


def _exclusions(exclude: ArrayLike | Sequence[ArrayLike] | None) -> tuple[Keys | None, Keys | None]:
    """The keys, and their offsets if each query has its own."""
    if exclude is None:
        return None, None
    if getattr(exclude, "ndim", None) == 1 and np.asarray(exclude).dtype != object:
        return as_keys(np.asarray(exclude)), None
    items: list[Any] = list(exclude) if isinstance(exclude, Iterable) else [exclude]
    if not items or not isinstance(items[0], Iterable):
        return as_keys(items), None
    own = [as_keys(list(one) if isinstance(one, set) else one).ravel() for one in items]
    return np.concatenate(own), as_keys(np.cumsum([0, *map(len, own[:-1])]))


class Table:
    """Rows of `width` floats by 64-bit key, from `Database.create_table` or `database[name]`.

    Keys are integers in an array of any shape, and a negative one means the same 64 bits. Values
    are float32, with one more axis for the row. A dense table takes None for its keys.
    """

    def __init__(self, database: "Database", reference: TableRef) -> None:
        self.database = database
        self.name = reference.spec["name"]
        self.width = int(reference.spec["width"])
        self._client = database._client
        self._reference = reference

    def __repr__(self) -> str:
        return f"<rowhouse.Table {self.name!r}: width {self.width}, {self._optimizer}>"

    def __deepcopy__(self, memo: object) -> "Table":
        """A copy of a model shares its tables."""
        return self

    def __len__(self) -> int:
        return int(self._client.manage_table(self._reference, "stats")["rows"])

    def __bool__(self) -> bool:
        return True

    @property
    def learning_rate(self) -> float:
        """Set it to change the rate for all clients, from the next push."""
        rate = float(self._client.manage_table(self._reference, "stats")["learning_rate"])
        if np.isnan(rate):
            raise Error(f"the servers differ in the rate of table {self.name!r}; set it again")
        return rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._client.manage_table(self._reference, "set_rate", repr(float(rate)))

    @property
    def _optimizer(self) -> str:
        return self._reference.spec["optimizer"]

    @property
    def _is_dense(self) -> bool:
        return self._reference.spec["kind"] == "dense"

    def _select(self, keys: ArrayLike | None) -> tuple[Keys, tuple[int, ...]]:
        """The keys, and the shape that their rows have without the last axis."""
        if (keys is None) != self._is_dense:
            wanted = (
                "dense, so give None for the keys" if self._is_dense else "sparse, so give keys"
            )
            raise InputError(f"table {self.name!r} is {wanted}")
        if keys is None:
            return as_keys([]), (int(self._reference.spec["rows"]),)
        array = as_keys(keys)
        return array, array.shape

    def _with_rows(
        self, keys: ArrayLike | None, values: ArrayLike, what: str
    ) -> tuple[Keys, Floats]:
        """The checked keys and rows of a write. Drops prefetched rows, which it makes stale."""
        self._client.forget_prefetched()
        array, shape = self._select(keys)
        return array, as_rows(values, shape, self.width, what)

    def pull(self, keys: ArrayLike | None = None) -> Floats:
        """Each key's row. It makes none: a key without a row reads as its first value."""
        array, shape = self._select(keys)
        rows = np.empty((*shape, self.width), np.float32)
        self._client.call("RhPull", self._reference, array, rows)
        return rows

    def get(self, keys: ArrayLike | None = None) -> tuple[Floats, NDArray[np.bool_]]:
        """The rows, with zeros for keys that have none, and which keys have one."""
        array, shape = self._select(keys)
        rows, found = np.empty((*shape, self.width), np.float32), np.empty(shape, np.bool_)
        self._client.call("RhGet", self._reference, array, rows, found, None)
        return rows, found

    def push(self, keys: ArrayLike | None, gradients: ArrayLike) -> None:
        """One step of the optimiser. The gradients of a repeated key are summed first."""
        bags = Bags(*self._with_rows(keys, gradients, "gradients"))
        self._client.wait(self._client.start_step([(self._reference, bags)], []))

    def assign(self, keys: ArrayLike | None, values: ArrayLike) -> None:
        """Sets the keys' rows, and makes those that are absent."""
        self._client.call("RhPut", self._reference, *self._with_rows(keys, values, "values"), None)

    def add(self, keys: ArrayLike | None, values: ArrayLike) -> None:
        """Adds to the keys' rows, without the optimiser."""
        self._client.call("RhAdd", self._reference, *self._with_rows(keys, values, "values"))

    def erase(self, keys: ArrayLike) -> None:
        """Removes the keys' rows, also from every later snapshot and checkpoint."""
        self._client.forget_prefetched()
        self._client.call("RhErase", self._reference, as_keys(keys))

    def scan(self) -> Iterator[tuple[Keys, Floats]]:
        """Yields all rows as (keys, values), some at a time."""
        return ((keys, values) for keys, values, _ in self._pieces(with_state=False))

    def _pieces(self, with_state: bool) -> Iterator[_table_files.Piece]:
        cursor = np.zeros(2, np.uint64)
        while cursor[0] != _END_OF_SCAN:
            if outputs := self._client.call("RhScan", self._reference, with_state, cursor):
                keys = np.frombuffer(outputs[0], np.uint64).copy()
                values, states = (np.frombuffer(one, np.float32).copy() for one in outputs[1:])
                yield keys, values.reshape(len(keys), -1), states.reshape(len(keys), -1)

    def top_k(
        self,
        queries: ArrayLike,
        k: int,
        metric: Literal["dot", "cosine"] = "dot",
        exclude: ArrayLike | Sequence[ArrayLike] | None = None,
    ) -> tuple[Keys, Floats]:
        """The keys and scores of the k best rows for each query, best first. It is exact.

        `exclude` is keys to leave out of all answers, or a list of them for each query. If too few
        rows are left, the answers are as long as the longest, and end with scores of -inf.
        """
        vectors = as_floats(queries, "queries")
        if vectors.shape[-1:] != (self.width,):
            raise InputError(f"queries must have the shape (n, {self.width}), not {vectors.shape}")
        if metric not in ("dot", "cosine") or operator.index(k) < 1:
            raise InputError("metric must be 'dot' or 'cosine', and k 1 or more")
        arguments = vectors, min(int(k), _MAX_UINT64), metric == "cosine", *_exclusions(exclude)
        outputs = self._client.call("RhTopK", self._reference, *arguments)
        sizes = np.frombuffer(outputs[0], np.int64).reshape(*vectors.shape[:-1], 1)
        filled = np.arange(sizes.max(initial=0)) < sizes
        keys = np.full(filled.shape, _NO_KEY, np.uint64)
        scores = np.full(filled.shape, -np.inf, np.float32)
        keys[filled] = np.frombuffer(outputs[1], np.uint64)
        scores[filled] = np.frombuffer(outputs[2], np.float32)
        return keys, scores

    def save(self, path: str | os.PathLike[str], with_state: bool = False) -> None:
        """Streams the rows, and perhaps the optimiser's state, to .parquet or .safetensors."""
        _table_files.save(self, Path(path), with_state)

    def load(self, path: str | os.PathLike[str], with_state: bool = True) -> None:
        """Assigns a file's rows, and its optimiser state if it has one. Other rows stay.

        The whole file is checked first, so a wrong one changes nothing.
        """
        self._client.forget_prefetched()
        _table_files.load(self, Path(path), with_state)
