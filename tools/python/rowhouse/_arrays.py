"""Users' arrays as the library takes them. One that already fits is not copied."""

import operator
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import DTypeError, InputError

Keys = NDArray[np.uint64]
Floats = NDArray[np.float32]


class Bags(NamedTuple):
    """Keys in bags, and a row of values for each bag. Without offsets, each key is a bag."""

    keys: Keys
    values: Floats
    offsets: Keys | None = None
    weights: Floats | None = None
    means: bool = False


def _as_array(given: ArrayLike, what: str) -> "NDArray[np.generic]":
    try:
        return np.asarray(given)
    except ValueError as error:
        raise InputError(f"{what} must be a rectangular array: {error}") from None
    except (TypeError, RuntimeError) as error:
        raise DTypeError(f"{what} must be an array in the CPU's memory: {error}") from None


def as_keys(keys: ArrayLike) -> Keys:
    array = _as_array(keys, "keys")
    if array.dtype.kind in "iu" or array.size == 0:
        wide = np.uint64 if array.dtype.kind == "u" else np.int64
        return np.require(array, wide, ("C", "A")).view(np.uint64)
    # NumPy has no integer type for a list with both negative and huge numbers.
    if array.dtype == object or isinstance(keys, list | tuple):
        exact = np.array(keys, object)
        if all(type(key) is int and -(2**63) <= key < 2**64 for key in exact.flat):
            return np.array(exact % 2**64, np.uint64)
    raise DTypeError(
        f"keys must be integers of up to 64 bits, not {array.dtype}; convert them with "
        "astype('int64'), or strings with rowhouse.hash_keys"
    )


def as_floats(values: ArrayLike, what: str) -> Floats:
    array = _as_array(values, what)
    is_list_of_numbers = isinstance(values, list | tuple) and array.dtype.kind in "iuf"
    if array.dtype != np.float32 and not is_list_of_numbers:
        raise DTypeError(f"{what} must be float32, not {array.dtype}; use astype('float32')")
    return np.require(array, np.float32, ("C", "A"))


def as_rows(values: ArrayLike, rows: tuple[int, ...], width: int, what: str) -> Floats:
    """Rows of one float may lack their last axis."""
    array = as_floats(values, what)
    shape = (*rows, width)
    if array.shape == shape or (array.shape == rows and (width == 1 or array.size == 0)):
        return array
    raise InputError(f"{what} must have the shape {shape}, a row for each key, not {array.shape}")


def hash_keys(strings: Iterable[str | int], field: str = "") -> Keys:
    """A 64-bit key for each value of a field. It is the same in every release.

    An integer counts as its decimal digits. One value gets other keys in other fields.

    >>> hash_keys(["7", 7], field="user").tolist() == [hash_keys(["7"], "user")[0]] * 2
    True
    """
    if isinstance(strings, str | bytes):
        raise DTypeError("give a list of strings, even for one")
    try:
        texts = [one if isinstance(one, str) else str(operator.index(one)) for one in strings]
    except TypeError as error:
        raise DTypeError(f"give strings or integers, and fill missing values: {error}") from None
    keys = np.empty(len(texts), np.uint64)
    _native.call("RhHashKeys", field.encode(), _native.BorrowedTexts(texts), keys)
    return keys
