"""Optimisers, and a table's keywords as the settings that the library takes."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass
from typing import ClassVar

import numpy as np

from ._errors import DTypeError, InputError


@dataclass(frozen=True)
class Optimizer:
    """What all optimisers have. They change only the rows that are pushed."""

    kind: ClassVar[str]
    rate: float = 0.01
    _: KW_ONLY
    clip: float = 0
    weight_decay: float = 0
    warmup_steps: int = 0
    drop_steps: Sequence[int] = ()
    decay_steps: int = 0


@dataclass(frozen=True)
class SGD(Optimizer):
    """w -= rate g"""

    kind = "sgd"


@dataclass(frozen=True)
class Momentum(Optimizer):
    """u = momentum u + g; w -= rate u"""

    kind = "momentum"
    momentum: float = 0.9


@dataclass(frozen=True)
class Adagrad(Optimizer):
    """s += g²; w -= rate g / (√s + epsilon), with PyTorch's default for epsilon."""

    kind = "adagrad"
    epsilon: float = 1e-10


@dataclass(frozen=True)
class RowwiseAdagrad(Optimizer):
    """Adagrad with one s for a whole row, which grows by the mean of g²."""

    kind = "rowwise_adagrad"
    epsilon: float = 1e-8


@dataclass(frozen=True)
class Adam(Optimizer):
    """Adam with the betas `momentum` and `beta2`, corrected for bias by the table's step."""

    kind = "adam"
    momentum: float = 0.9
    beta2: float = 0.999
    epsilon: float = 1e-8


@dataclass(frozen=True)
class Ftrl(Optimizer):
    """FTRL-Proximal, whose `l1` makes weights exactly zero."""

    kind = "ftrl"
    l1: float = 0
    l2: float = 0
    beta: float = 1


_SCHEDULE = ("warmup_steps", "drop_steps", "decay_steps")
_NESTED = {
    "initializer": ("mean", "spread", "seed"),
    "retention": ("admit_after", "max_age", "memory_budget", "evict_when_full"),
}
# For each keyword, its setting.
_SETTINGS = {name: name for name in ("kind", "rows", "width", "precision")} | {
    name: f"{group}.{name}" for group, names in _NESTED.items() for name in names
}


def as_text(value: object) -> str:
    """A value as the library's settings spell it."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**63:
        return str(int(value))
    return str(value)


_CHOICES = {
    "kind": ("sparse", "dense"),
    "precision": ("fp32", "fp16", "bf16"),
    "evict_when_full": ("true", "false"),
}


def _check_field(field: str, text: str) -> None:
    if field in _CHOICES and text not in _CHOICES[field]:
        raise InputError(f"{field} is {text!r}; give {' or '.join(_CHOICES[field])}")
    if field not in (*_CHOICES, "mean", "spread") and not text.isdecimal():
        raise InputError(f"{field} is {text!r}; give a whole number, 0 or more")


def settings_of(name: str, optimizer: Optimizer, fields: Mapping[str, object]) -> dict[str, str]:
    if not isinstance(optimizer, Optimizer):
        raise DTypeError(f"optimizer is {optimizer!r:.60}; give one such as rowhouse.Adagrad(0.1)")
    settings = {"name": name, "optimizer": optimizer.kind}
    for field, value in asdict(optimizer).items():
        settings[f"optimizer.{'schedule.' * (field in _SCHEDULE)}{field}"] = as_text(value)
    flat: dict[str, object] = {}
    for field, value in fields.items():
        flat |= value if field in _NESTED and isinstance(value, Mapping) else {field: value}
    if unknown := flat.keys() - _SETTINGS.keys():
        raise InputError(f"a table has no {min(unknown)!r}; give any of {', '.join(_SETTINGS)}")
    for field, value in flat.items():
        _check_field(field, as_text(value))
    return settings | {_SETTINGS[field]: as_text(value) for field, value in flat.items()}
