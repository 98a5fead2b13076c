"""A table as safetensors, with the tensors `keys`, `values` and perhaps `state`.

The safetensors package writes only whole tensors, so this streams the format itself: the size of a
JSON header in 8 bytes, the header, and the tensors end to end.
"""

import json
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from ._arrays import as_keys
from ._errors import InputError

if TYPE_CHECKING:
    from ._table_files import Metadata, Piece

_NAMES = ("keys", "values", "state")
_DTYPES = {"U64": "<u8", "I64": "<i8", "I32": "<i4", "F64": "<f8", "F32": "<f4", "F16": "<f2"}
_LONGEST_HEADER = 100_000_000
_FLOATS_AT_A_TIME = 1 << 20


def write(file: IO[bytes], pieces: Iterable["Piece"], metadata: "Metadata") -> None:
    """Each tensor is gathered in a file of its own, since the header needs the number of rows."""
    with ExitStack() as stack:
        folder = Path(file.name).parent
        parts = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in _NAMES]
        checksums, rows = [0, 0, 0], 0
        for piece in pieces:
            rows += len(piece[0])
            arrays: list[Any] = list(piece)
            for index, array in enumerate(arrays):
                parts[index].write(data := array.tobytes())
                checksums[index] = zlib.crc32(data, checksums[index])
        header: dict[str, Any] = {"__metadata__": dict(metadata)}
        end = 0
        for name, array, part, checksum in zip(_NAMES, arrays, parts, checksums, strict=True):
            if array.shape[1:] != (0,):
                header["__metadata__"][f"{name}_crc32"] = str(checksum)
                header[name] = {
                    "dtype": "U64" if name == "keys" else "F32",
                    "shape": [rows, *array.shape[1:]],
                    "data_offsets": [end, end := end + part.tell()],
                }
        text = json.dumps(header).encode()
        text += b" " * (-len(text) % 8)
        file.write(len(text).to_bytes(8, "little") + text)
        for part in parts:
            part.seek(0)
            shutil.copyfileobj(part, file)


def read(path: Path) -> tuple["Metadata", Iterator["Piece"]]:
    with path.open("rb") as file:
        size = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(size, _LONGEST_HEADER)))
    if "keys" not in header or "values" not in header:
        raise InputError(f"it needs the tensors 'keys' and 'values', and has {', '.join(header)}")
    metadata = header.get("__metadata__", {})
    names = [name for name in _NAMES if name in header]
    (rows,) = header["keys"]["shape"]
    for name in names:
        if header[name]["dtype"] not in _DTYPES or header[name]["shape"][0] != rows:
            raise InputError(f"{name!r} must have {rows} rows of {', '.join(_DTYPES)}")
    widths = {name: int(np.prod(header[name]["shape"][1:])) for name in names}
    step = 1 + _FLOATS_AT_A_TIME // sum(widths.values())

    def pieces() -> Iterator["Piece"]:
        checksums = dict.fromkeys(names, 0)
        with path.open("rb") as file:
            for first in range(0, rows, step):
                count = min(step, rows - first)
                arrays: dict[str, Any] = {"state": np.empty((count, 0))}
                for name in names:
                    dtype = np.dtype(_DTYPES[header[name]["dtype"]])
                    row_bytes = widths[name] * dtype.itemsize
                    file.seek(8 + size + header[name]["data_offsets"][0] + first * row_bytes)
                    data = file.read(count * row_bytes)
                    checksums[name] = zlib.crc32(data, checksums[name])
                    arrays[name] = np.frombuffer(data, dtype).reshape(count, widths[name])
                values, states = (np.asarray(arrays[name], np.float32) for name in _NAMES[1:])
                yield as_keys(arrays["keys"].ravel()), values, states
        for name, checksum in checksums.items():
            if metadata.get(f"{name}_crc32", str(checksum)) != str(checksum):
                raise InputError(f"{name!r} fails its checksum; the file is damaged")

    return metadata, pieces()
