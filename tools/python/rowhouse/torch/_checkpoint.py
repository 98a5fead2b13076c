"""One checkpoint of a model's tables, its dense weights, and whatever else has a state."""

import io
from typing import Any, Protocol

import torch
from torch import nn

from .._errors import Error, InputError
from .._table import Table
from . import _ranks
from ._lookups import Traffic
from ._modules import modules_in

_VERSION = 1


class Stateful(Protocol):
    def state_dict(self) -> Any: ...
    def load_state_dict(self, state: Any, /) -> Any: ...


def _any_table(model: nn.Module) -> Table:
    """Returns once this rank's last step has been applied."""
    tables = [module.table for module in modules_in(model)]
    if len({id(table.database) for table in tables}) > 1:
        raise InputError("one checkpoint holds one database, and this model uses several")
    if _ranks.size() > 1 and not tables[0]._client.is_remote:
        raise InputError("one checkpoint cannot hold each rank's embedded tables; use connect")
    Traffic.of(tables[0]).wait()
    return tables[0]


def _parts(model: nn.Module, others: tuple[Stateful, ...]) -> list[Stateful]:
    """Without DDP's wrapper, so that a checkpoint fits a model with it or without."""
    wrapped = isinstance(model, nn.parallel.DistributedDataParallel)
    return [model.get_submodule("module") if wrapped else model, *others]


def _random_state() -> list[torch.Tensor]:
    uses_cuda = torch.cuda.is_initialized()  # type: ignore[no-untyped-call]
    return [torch.get_rng_state(), *([torch.cuda.get_rng_state()] if uses_cuda else [])]


def _load(data: bytes) -> Any:
    return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)


def checkpoint(name: str, model: nn.Module, *others: Stateful, extra: Any = None) -> None:
    """Saves the model's database, its dense weights, and the state of optimisers, schedulers and
    the like, as one checkpoint. It also keeps each rank's random state. Every rank must call it.

    `extra` is plain data of the caller's, such as the epoch.

        checkpoint("epoch3", model, dense_optimizer, sparse_optimizer, extra=3)
    """
    database = _any_table(model).database
    random_states = _ranks.gather(_random_state())

    def save() -> None:
        states = [(type(part).__name__, part.state_dict()) for part in _parts(model, others)]
        buffer = io.BytesIO()
        torch.save(
            {"version": _VERSION, "states": states, "random": random_states, "extra": extra}, buffer
        )
        try:
            _load(buffer.getvalue())
        except Exception as error:
            raise InputError(
                "a state or `extra` could not be restored; give only tensors and plain data"
            ) from error
        database.checkpoint(name, buffer.getvalue())

    _ranks.once(save)


def restore(name: str, model: nn.Module, *others: Stateful) -> Any:
    """Brings back what `checkpoint` saved, and returns its `extra`. Every rank must call it.

    Give the same objects in the same order; those at the end may be left out.
    """
    table = _any_table(model)
    _ranks.gather(None)
    data = _ranks.once(lambda: table.database.restore(name))
    Traffic.of(table).forget()
    Traffic.of(table).rates.clear()
    for module in modules_in(model):
        module._gradients = None if module._gradients is None else []
    try:
        saved = _load(data)
        version, states = saved["version"], saved["states"]
    except Exception as error:
        raise Error(f"checkpoint {name!r} has only tables, which are now restored") from error
    if version != _VERSION:
        raise Error(f"only the tables of {name!r} are restored; for the rest, upgrade Rowhouse")
    parts = _parts(model, others)
    kinds = [kind for kind, _ in states[1:]]
    if [type(other).__name__ for other in others] != kinds[: len(others)]:
        raise Error(
            f"only the tables of {name!r} are restored: after the model it has {kinds}; call "
            "again with those, in order"
        )
    for part, (_, state) in zip(parts, states, strict=False):
        try:
            part.load_state_dict(state)
        except (RuntimeError, ValueError) as error:
            raise Error(
                f"the tables of {name!r} are restored, but not the rest: {error}"
            ) from error
    if len(saved["random"]) == _ranks.size():
        on_cpu, *on_gpu = saved["random"][_ranks.rank()]
        torch.set_rng_state(on_cpu)
        if on_gpu and torch.cuda.is_available():
            torch.cuda.set_rng_state(on_gpu[0])
    return saved["extra"]
