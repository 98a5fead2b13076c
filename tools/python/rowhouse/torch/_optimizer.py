"""The optimiser that pushes the modules' gradients. The arithmetic is each table's own."""

import math
import secrets
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import nn

from .._client import Group
from .._errors import InputError
from . import _ranks
from ._lookups import Lookup, Traffic
from ._modules import TableModule, modules_in


class _Proxy(torch.Tensor):
    """Stands for a table among the parameters, so that GradScaler can unscale and check it.

    Its gradient is the factor for the table's gradients: 1, or infinite if they are not finite on
    some rank. It is worked out only when it is asked for, so a step without a scaler pays nothing.
    """

    __torch_function__ = torch._C._disabled_torch_function_impl  # type: ignore[assignment]
    modules: list[TableModule]
    shared: bool
    factor: torch.Tensor | None = None

    @property
    def grad(self) -> torch.Tensor:
        if self.factor is None:
            gradients = [rows for module in self.modules for _, rows in module._gradients or ()]
            finite = all(bool(rows.isfinite().all()) for rows in gradients)
            finite = all(_ranks.gather(finite)) if self.shared else finite
            device = self.modules[0]._leaf.device
            self.factor = torch.full(
                (1,), 1 if finite else math.inf, dtype=torch.float32, device=device
            )
        return self.factor

    @grad.setter
    def grad(self, value: torch.Tensor | None) -> None:
        self.factor = value


class Optimizer(torch.optim.Optimizer):
    """Steps the tables of every Embedding and EmbeddingBag in a model, in one round trip.

    There is a parameter group for each table, whose "lr" is its learning rate. Under
    torch.distributed every rank must make it and call every step, which applies the mean of their
    gradients once. With `shared=False`, each rank's steps are its own.

        sparse = Optimizer(model)
        loss.backward(); sparse.step(); sparse.zero_grad()
    """

    def __init__(self, model: nn.Module | Iterable[nn.Module], *, shared: bool = True) -> None:
        tables: dict[tuple[Traffic, str], list[TableModule]] = defaultdict(list)
        for module in modules_in(model):
            tables[Traffic.of(module.table), module.table.name].append(module)
        self._group = None
        if shared and _ranks.size() > 1:
            if not all(own[0].table._client.is_remote for own in tables.values()):
                raise InputError("ranks cannot share embedded tables; use rowhouse.connect")
            # A new name, so that no other job, nor a killed run of this one, is taken for a member.
            name = _ranks.once(lambda: f"torch-{secrets.token_hex(8)}")
            self._group = Group(name, _ranks.size(), _ranks.rank())
        groups = []
        for (traffic, name), modules in tables.items():
            proxy = torch.zeros(1, device="cpu").as_subclass(_Proxy)
            proxy.modules, proxy.shared = modules, self._group is not None
            traffic.rates[name] = modules[0].table.learning_rate
            if traffic.rates[name] == 0:
                warnings.warn(
                    f"table {name!r} has been left at a rate of 0; set its learning_rate first",
                    stacklevel=2,
                )
            for module in modules:
                module._before_gradient = self._drop_skipped_step
            groups.append({"params": [proxy], "lr": traffic.rates[name], "table": name})
        super().__init__(groups, {"lr": groups[0]["lr"]})
        self.zero_grad()

    def zero_grad(self, set_to_none: bool = True) -> None:
        """Drops the gradients since the last step."""
        for group in self.param_groups:
            (proxy,) = group["params"]
            proxy.factor = None
            for module in proxy.modules:
                module._gradients = []

    def _drop_skipped_step(self) -> None:
        """GradScaler skips a step that overflowed, and `model.zero_grad()` does not reach us."""
        factors = (group["params"][0].factor for group in self.param_groups)
        if any(factor is not None and factor.isinf() for factor in factors):
            self.zero_grad()

    @staticmethod
    def _gradients_of(proxy: _Proxy) -> Iterable[tuple[Lookup, torch.Tensor]]:
        factor = 1 if proxy.factor is None else proxy.factor.item()
        for module in proxy.modules:
            for lookup, rows in module._gradients or ():
                yield lookup, rows if factor == 1 else rows * factor

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Applies the gradients since the last step, summed, and drops them."""
        with torch.enable_grad():
            loss = closure() if closure is not None else None
        pushes: dict[Traffic, list[tuple[Lookup, torch.Tensor]]] = defaultdict(list)
        for group in self.param_groups:
            (proxy,) = group["params"]
            table = proxy.modules[0].table
            traffic, rate = Traffic.of(table), float(group["lr"])
            if traffic.rates.get(table.name) != rate:
                table.learning_rate = rate
                traffic.rates[table.name] = rate
            pushes[traffic] += self._gradients_of(proxy)
        self.zero_grad()
        for traffic, gradients in pushes.items():
            traffic.step(gradients, self._group)
        return loss
