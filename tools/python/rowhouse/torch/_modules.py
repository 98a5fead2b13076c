"""Embedding and EmbeddingBag."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from .._arrays import Keys, as_keys
from .._errors import DTypeError, InputError
from .._table import Table
from ._lookups import Lookup, Traffic


def _own_keys(ids: torch.Tensor, what: str) -> Keys:
    if not isinstance(ids, torch.Tensor) or ids.is_floating_point() or ids.dtype == torch.bool:
        kind = getattr(ids, "dtype", type(ids).__name__)
        raise DTypeError(f"{what} must be a tensor of integers, not {kind}; use torch.long")
    return as_keys(ids.cpu().numpy()).flatten()


class _Fetch(torch.autograd.Function):
    """Looks rows up, and leaves their gradient with the module for the next step."""

    @staticmethod
    def forward(
        context: Any, _leaf: torch.Tensor, module: "TableModule", lookup: Lookup
    ) -> torch.Tensor:
        context.module, context.lookup, context.training = module, lookup, module.training
        return Traffic.of(module.table).fetch(lookup)

    @staticmethod
    def backward(context: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        context.module._keep_gradient(context.lookup, gradients[0].detach(), context.training)
        return torch.zeros_like(context.module._leaf), None, None  # DDP waits for it.


class TableModule(nn.Module):
    """What the two modules share. Their weights are the table's."""

    def __init__(self, table: Table, padding_idx: int | None) -> None:
        super().__init__()
        if not isinstance(table, Table) or table._is_dense:
            raise DTypeError("give a sparse table, as from rowhouse.embedded().create_table(...)")
        self.table = table
        self.embedding_dim = table.width
        self.padding_idx = padding_idx
        # It stands for the table among a model's parameters, so that it is moved and frozen with
        # them. Its value is never used.
        self._leaf = nn.Parameter(torch.zeros(1, dtype=torch.float32))
        # Since the last step. None without an optimiser.
        self._gradients: list[tuple[Lookup, torch.Tensor]] | None = None
        # The optimiser's, to be called before a gradient is kept.
        self._before_gradient: Callable[[], None] | None = None

    def extra_repr(self) -> str:
        return f"{self.table.name!r}, {self.table.width}"

    def __getstate__(self) -> dict[str, Any]:
        """No optimiser knows of a copy."""
        return vars(self) | {"_gradients": None, "_before_gradient": None}

    def _save_to_state_dict(self, *_: Any, **__: Any) -> None:
        """The rows are the table's to save."""

    def _load_from_state_dict(self, *_: Any, **__: Any) -> None:
        """And to load."""

    def _without_padding(self, lookup: Lookup) -> Lookup:
        if self.padding_idx is None:
            return lookup
        return lookup.keeping(lookup.keys != as_keys(self.padding_idx))

    def _fetch(self, lookup: Lookup) -> torch.Tensor:
        rows: torch.Tensor = _Fetch.apply(self._leaf, self, lookup)  # type: ignore[no-untyped-call]
        return rows.to(self._leaf)

    def _keep_gradient(self, lookup: Lookup, gradient: torch.Tensor, training: bool) -> None:
        if self._before_gradient is not None:
            self._before_gradient()
        if self._gradients is None:
            warnings.warn(
                f"table {self.table.name!r} is not trained; make a rowhouse.torch.Optimizer of the "
                "model, or freeze its module with requires_grad_(False)",
                stacklevel=1,
            )
            return
        if not training:  # Only the rows that exist may change.
            found = self.table.get(lookup.keys)[1]
            if lookup.means and lookup.offsets is not None:
                sizes = np.diff(lookup.offsets.astype(np.int64), append=len(lookup.keys))
                gradient = gradient / torch.from_numpy(sizes).clamp(min=1)[:, None]
            lookup = replace(lookup, means=False).keeping(found)
        # Autograd may give the same memory to a dense parameter, which changes it in place.
        self._gradients.append((lookup, gradient.clone(memory_format=torch.contiguous_format)))


class Embedding(TableModule):
    """As torch.nn.Embedding, for any 64-bit ids. `padding_idx` gives zeros, and gets no row.

    words = Embedding(db.create_table("words", width=16, spread=0.05))
    words(torch.tensor([[7, 2**60]]))  # of shape (1, 2, 16)
    """

    def __init__(self, table: Table, padding_idx: int | None = None) -> None:
        super().__init__(table, padding_idx)

    def _lookup(self, ids: torch.Tensor) -> Lookup:
        return self._without_padding(Lookup(self.table, _own_keys(ids, "ids")))

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return self._fetch(self._lookup(input)).view(*input.shape, self.embedding_dim)

    def prefetch(self, input: torch.Tensor) -> None:
        """Announces a later call. All that are announced travel with the next step, or together."""
        Traffic.of(self.table).announce(self._lookup(input))


class EmbeddingBag(TableModule):
    """As torch.nn.EmbeddingBag, for any 64-bit ids.

    bag = EmbeddingBag(db.create_table("items", width=16), mode="sum")
    bag(torch.tensor([7, 9, 4]), offsets=torch.tensor([0, 2]))  # of shape (2, 16)
    """

    def __init__(
        self,
        table: Table,
        mode: Literal["sum", "mean", "max"] = "mean",
        include_last_offset: bool = False,
        padding_idx: int | None = None,
    ) -> None:
        super().__init__(table, padding_idx)
        if mode not in ("sum", "mean", "max"):
            raise InputError(f"mode is {mode!r}; give 'sum', 'mean' or 'max'")
        self.mode = mode
        self.include_last_offset = include_last_offset

    def _bags(self, ids: torch.Tensor, offsets: torch.Tensor | None) -> tuple[Keys, Keys]:
        """The keys that are in a bag, and where each bag starts."""
        keys = _own_keys(ids, "ids")
        if ids.dim() == 2 and offsets is None:
            return keys, np.arange(len(ids), dtype=np.uint64) * np.uint64(ids.shape[1])
        if ids.dim() != 1 or offsets is None or np.ndim(offsets) != 1:
            raise InputError("give 2-D ids alone, or 1-D ids with 1-D offsets")
        starts = _own_keys(offsets, "offsets")
        if len(starts) > 0 and (
            starts[0] != 0 or starts[-1] > len(keys) or (starts[1:] < starts[:-1]).any()
        ):
            raise InputError(
                f"offsets must start at 0, never descend, and not pass the {len(keys)} ids"
            )
        if self.include_last_offset and len(starts) > 0:
            return keys[: starts[-1]], starts[:-1]
        return keys if len(starts) > 0 else keys[:0], starts

    def _pools_in_torch(self, weights: torch.Tensor | None) -> bool:
        """The library pools neither by the maximum, nor with a gradient for the weights."""
        return self.mode == "max" or (weights is not None and weights.requires_grad)

    def _lookup(
        self, ids: torch.Tensor, offsets: torch.Tensor | None, weights: torch.Tensor | None
    ) -> tuple[Lookup, Keys]:
        keys, starts = self._bags(ids, offsets)
        if weights is not None and (self.mode != "sum" or weights.shape != ids.shape):
            raise InputError("per_sample_weights need mode='sum', and the shape of the ids")
        lookup = Lookup(self.table, keys)
        if not self._pools_in_torch(weights):
            factors = (
                None if weights is None else weights.float().cpu().numpy().flatten()[: len(keys)]
            )
            lookup = Lookup(self.table, keys, starts, factors, self.mode == "mean")
        return self._without_padding(lookup), starts

    def forward(
        self,
        input: torch.Tensor,
        offsets: torch.Tensor | None = None,
        per_sample_weights: torch.Tensor | None = None,
    ) -> torch.Tensor:
        lookup, starts = self._lookup(input, offsets, per_sample_weights)
        rows = self._fetch(lookup)
        if not self._pools_in_torch(per_sample_weights):
            return rows
        # A row for each id, and one more that stands for the padding.
        count = len(rows)
        places = torch.arange(count, device=rows.device)
        if self.padding_idx is not None:
            places[input.flatten()[:count].to(rows.device) == self.padding_idx] = count
        weights = (
            None if per_sample_weights is None else per_sample_weights.flatten()[:count].to(rows)
        )
        return nn.functional.embedding_bag(
            places,
            nn.functional.pad(rows, (0, 0, 0, 1)),
            torch.from_numpy(starts.view(np.int64)).to(rows.device),
            mode=self.mode,
            per_sample_weights=weights,
            padding_idx=count,
        )

    def prefetch(
        self,
        input: torch.Tensor,
        offsets: torch.Tensor | None = None,
        per_sample_weights: torch.Tensor | None = None,
    ) -> None:
        """Announces a later call. All that are announced travel with the next step, or together."""
        Traffic.of(self.table).announce(self._lookup(input, offsets, per_sample_weights)[0])


def modules_in(model: Any) -> list[TableModule]:
    """Of a module, or of several."""
    roots = [model] if isinstance(model, nn.Module) else list(model)
    if not all(isinstance(root, nn.Module) for root in roots):
        raise DTypeError("give the model itself, and not its parameters")
    found = [module for module in nn.ModuleList(roots).modules() if isinstance(module, TableModule)]
    if not found:
        raise InputError("the model has no rowhouse.torch.Embedding or EmbeddingBag")
    return found
