"""A table as Parquet, with the columns `key`, `values` and perhaps `state`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from ._arrays import Floats, as_keys
from ._errors import InputError, import_extra

if TYPE_CHECKING:
    from ._table_files import Metadata, Piece

_FLOATS_AT_A_TIME = 1 << 20


def write(file: IO[bytes], pieces: Iterable["Piece"], metadata: "Metadata") -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")

    def batch_of(piece: "Piece") -> Any:
        columns = {"key": arrow.array(piece[0])}
        for name, rows in zip(("values", "state"), piece[1:], strict=True):
            if rows.shape[1] > 0:
                columns[name] = arrow.FixedSizeListArray.from_arrays(rows.ravel(), rows.shape[1])
        return arrow.record_batch(columns)

    batches = map(batch_of, pieces)
    schema = next(batches).schema.with_metadata(metadata)
    with parquet.ParquetWriter(file, schema, use_dictionary=False, write_page_checksum=True) as out:
        for batch in batches:
            out.write_batch(batch)


def _rows_in(column: Any) -> Floats:
    lengths = column.value_lengths().unique()
    if column.null_count > 0 or len(lengths) != 1:
        raise InputError("some of its rows are missing, or differ in length")
    floats = column.flatten().to_numpy(zero_copy_only=False)
    return np.ascontiguousarray(floats, np.float32).reshape(len(column), -1)


def _is_list(kind: Any) -> bool:
    return hasattr(kind, "value_field")


def _column(schema: Any, usual: str, kind: str, is_of_kind: Any) -> str:
    """The one of that name, or else the only one of its kind."""
    names = [field.name for field in schema if is_of_kind(field.type)]
    if usual in names or len(names) == 1:
        return usual if usual in names else str(names[0])
    raise InputError(f"it needs a column {usual!r} of {kind}, and has {', '.join(schema.names)}")


def read(path: Path) -> tuple["Metadata", Iterator["Piece"]]:
    parquet = import_extra("pyarrow.parquet", "parquet")
    file = parquet.ParquetFile(
        path, page_checksum_verification=True, buffer_size=1 << 20, pre_buffer=False
    )
    schema = file.schema_arrow
    is_integer = import_extra("pyarrow", "parquet").types.is_integer
    names = [
        _column(schema, "key", "integers", is_integer),
        _column(schema, "values", "lists of floats", _is_list),
        *(one.name for one in schema if one.name == "state" and _is_list(one.type)),
    ]
    width = getattr(schema.field(names[1]).type, "list_size", 0) or 256

    def pieces() -> Iterator["Piece"]:
        rows = 0
        for batch in file.iter_batches(1 + _FLOATS_AT_A_TIME // width, columns=names):
            rows += len(batch)
            if batch[names[0]].null_count > 0:
                raise InputError("some of its keys are missing")
            values = _rows_in(batch[names[1]])
            states = _rows_in(batch["state"]) if "state" in names else values[:, :0]
            yield as_keys(batch[names[0]].to_numpy()), values, states
        if rows != file.metadata.num_rows:  # No checksum covers the headers of pages.
            raise InputError(f"it is damaged: {rows} of {file.metadata.num_rows} rows can be read")

    metadata = schema.metadata or {}
    return {name.decode(): text.decode() for name, text in metadata.items()}, pieces()
