"""Calls into librowhouse.so, whose source is in tools/python/native. ctypes releases the GIL."""

import ctypes
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ._errors import DTypeError, Error, InputError, NotFoundError, TimeoutError


class Borrowed(ctypes.Structure):
    """The address and size of a contiguous array, or of bytes, which it keeps alive."""

    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))

    def __init__(self, owner: "np.ndarray[Any, Any] | bytes | None" = None) -> None:
        self.owner = owner
        if isinstance(owner, bytes):
            super().__init__(ctypes.cast(ctypes.c_char_p(owner), ctypes.c_void_p), len(owner))
        elif owner is not None:
            super().__init__(owner.ctypes.data, owner.size)


class BorrowedTexts(ctypes.Structure):
    _fields_ = (("bytes", Borrowed), ("ends", Borrowed))

    def __init__(self, texts: Sequence[str]) -> None:
        try:
            joined = "".join(texts)
        except TypeError:
            place, wrong = next(pair for pair in enumerate(texts) if not isinstance(pair[1], str))
            raise DTypeError(f"text {place} is {wrong!r:.40}; give only str") from None
        # In ASCII a character is a byte, which spares encoding each text.
        sized = texts if joined.isascii() else [text.encode("utf-8", "replace") for text in texts]
        ends = np.fromiter(map(len, sized), np.uint64, len(texts)).cumsum()
        self.parts = (Borrowed(joined.encode("utf-8", "replace")), Borrowed(ends))
        super().__init__(*self.parts)


class BorrowedBags(ctypes.Structure):
    _fields_ = (
        ("table", ctypes.c_uint64),
        ("keys", Borrowed),
        ("offsets", Borrowed),
        ("weights", Borrowed),
        ("means", ctypes.c_uint64),
        ("values", Borrowed),
    )


_PATH = str(Path(__file__).with_name("librowhouse.so"))
_LIBRARY = ctypes.CDLL(_PATH)
_LIBRARY.RhOutput.restype = Borrowed
_LIBRARY_WITH_GIL = ctypes.PyDLL(_PATH)

# By status. The one after them says that a signal handler raised an exception.
_ERRORS = (None, Error, InputError, NotFoundError, TimeoutError, MemoryError)
INTERRUPTED = len(_ERRORS)


def _argument(value: object) -> object:
    if value is None or isinstance(value, np.ndarray | bytes):
        return Borrowed(value)
    if isinstance(value, int):
        return ctypes.c_uint64(value)
    return ctypes.c_double(value) if isinstance(value, float) else value


def start(function: str, *arguments: object) -> int:
    """Returns the status. An array, bytes or None goes as a Borrowed, and an int as 64 bits."""
    status: int = getattr(_LIBRARY, function)(*map(_argument, arguments))
    return status


def finish(status: int) -> list[bytes]:
    """The outputs of this thread's last call; or raises its error."""
    if status == INTERRUPTED:
        _LIBRARY_WITH_GIL.RhRaise()
    outputs: list[bytes] = []
    while (output := _LIBRARY.RhOutput(ctypes.c_size_t(len(outputs)))).data:
        outputs.append(ctypes.string_at(output.data, output.size))
    if error := _ERRORS[status]:
        raise error(outputs[0].decode(errors="replace"))
    return outputs


def call(function: str, *arguments: object) -> list[bytes]:
    return finish(start(function, *arguments))


def to_json(value: object) -> bytes:
    return json.dumps(value).encode()


SETTING_NAMES: list[str] = json.loads(call("RhSetUp")[0])
