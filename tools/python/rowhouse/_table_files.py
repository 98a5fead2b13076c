"""Saving a table to a file and loading it, a piece at a time, whatever the format."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np

from . import _parquet, _safetensors
from ._arrays import Floats, Keys
from ._errors import InputError

if TYPE_CHECKING:
    from ._table import Table

# Keys, their values and their optimiser states, which may have no columns.
Piece = tuple[Keys, Floats, Floats]
Metadata = dict[str, str]
Writer = Callable[[IO[bytes], Iterable[Piece], Metadata], None]
Reader = Callable[[Path], tuple[Metadata, Iterator[Piece]]]

_VERSION = "1"
_FORMATS: dict[str, tuple[Writer, Reader]] = {
    ".parquet": (_parquet.write, _parquet.read),
    ".safetensors": (_safetensors.write, _safetensors.read),
}


def _format_of(table: "Table", path: Path) -> tuple[Writer, Reader]:
    if table._is_dense:
        raise InputError(f"table {table.name!r} is dense; pull or assign it whole")
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: the name must end in {' or '.join(_FORMATS)}")
    return _FORMATS[path.suffix.lower()]


def save(table: "Table", path: Path, with_state: bool) -> None:
    write, _ = _format_of(table, path)
    metadata = {"rowhouse_table": _VERSION}
    if with_state:
        step = table._client.manage_table(table._reference, "stats")["step"]
        metadata |= {"optimizer": table._optimizer, "step": str(step)}

    def pieces() -> Iterator[Piece]:
        # The first is empty, and gives even an empty table its widths.
        widths = table.width, table._reference.state_width if with_state else 0
        values, states = (np.empty((0, width), np.float32) for width in widths)
        yield np.empty(0, np.uint64), values, states
        yield from table._pieces(with_state)

    # Write, sync, rename: a failure leaves the old file.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        staged = Path(folder, path.name)
        with staged.open("wb") as file:
            write(file, pieces(), metadata)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(path)


def _check(table: "Table", piece: Piece, with_state: bool) -> None:
    keys, values, states = piece
    bound = int(table._reference.spec["rows"])
    if values.shape[1] != table.width:
        raise InputError(f"its rows have {values.shape[1]} floats, and the table's {table.width}")
    if with_state and states.shape[1] != table._reference.state_width:
        raise InputError("its optimiser state has the wrong width; give with_state=False")
    if bound and (keys >= bound).any():
        raise InputError(f"it has the key {keys.max()}, and the table's are below {bound}")
    finite = np.isfinite(np.hstack([values, states]) if with_state else values).all(axis=1)
    if not finite.all():
        raise InputError(f"the row of key {keys[finite.argmin()]} is not finite")


def load(table: "Table", path: Path, with_state: bool) -> None:
    _, read = _format_of(table, path)
    with path.open("rb"):  # A missing file is an OSError, and no damaged one.
        try:
            metadata, pieces = read(path)
            if metadata.get("rowhouse_table", _VERSION) != _VERSION:
                raise InputError("a later release wrote it; upgrade Rowhouse")
            with_state = with_state and "optimizer" in metadata
            if with_state and metadata["optimizer"] != table._optimizer:
                raise InputError(
                    f"its state is {metadata['optimizer']}'s, and the table has "
                    f"{table._optimizer}; give with_state=False for the rows alone"
                )
            step = int(metadata["step"]) if with_state else None
            for piece in pieces:
                _check(table, piece, with_state)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        except (ValueError, LookupError, TypeError, OSError) as error:
            raise InputError(f"{path} is damaged, or no table of that format: {error}") from error
    if step is not None:
        table._client.manage_table(table._reference, "set_step", step)
    for keys, values, states in read(path)[1]:
        table._client.call("RhPut", table._reference, keys, values, states if with_state else None)
