"""Rows from lists, DataFrames, Arrow tables and Parquet files."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sized
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ._errors import DTypeError, InputError, import_extra

Record = dict[str, Any]
_ROWS_AT_A_TIME = 4096


def is_path(data: object) -> bool:
    return isinstance(data, str | os.PathLike)


def parquet_files(data: Any) -> list[Path]:
    """Those that a path names: a file, or a folder of them. Empty if it names anything else."""
    if not is_path(data):
        return []
    path = Path(data)
    if path.is_dir():
        return sorted(path.glob("[!._]*.parquet")) or sorted(path.glob("*=*/**/[!._]*.parquet"))
    if path.suffix.lower() not in (".parquet", ".pq"):
        return []
    matches = [] if path.exists() else sorted(path.parent.glob(path.name))
    return matches or [path]


def is_table(data: object) -> bool:
    """Whether its rows have named columns."""
    return hasattr(data, "columns") or isinstance(data, Mapping) or bool(parquet_files(data))


def _parquet_records(path: Path, root: Path) -> Iterator[Record]:
    """Below `root`, a folder such as day=7 stands for a column."""
    parquet = import_extra("pyarrow.parquet", "parquet")
    folders = path.relative_to(root).parts[:-1] if root.is_dir() else ()
    shared = {name: unquote(value) for name, _, value in (one.partition("=") for one in folders)}
    try:
        file = parquet.ParquetFile(path)
        names = [name for name in file.schema_arrow.names if not name.startswith("__index_level_")]
        for batch in file.iter_batches(_ROWS_AT_A_TIME, columns=names):
            yield from (record | shared for record in batch.to_pylist())
    except (ValueError, OSError) as error:
        raise InputError(f"{path}: cannot read it as Parquet: {error}") from error


def records_in(data: Any) -> Iterator[Record]:
    """A table's rows; or those of a list of dicts, or of (text, label) pairs."""
    if is_path(data):
        for path in parquet_files(data):
            yield from _parquet_records(path, Path(data))
    elif hasattr(data, "to_batches"):
        for batch in data.to_batches(_ROWS_AT_A_TIME):
            yield from batch.to_pylist()
    elif hasattr(data, "iloc") and is_table(data):
        for first in range(0, len(data), _ROWS_AT_A_TIME):
            part = data.iloc[first : first + _ROWS_AT_A_TIME].astype(object)
            yield from part.where(part.notna(), None).to_dict("records")
    elif is_table(data):
        names = list(getattr(data, "columns", data))
        if not all(isinstance(data[name], Sized) for name in names):
            raise DTypeError("give a list of rows, even for one; or a list for each column")
        if len({len(data[name]) for name in names}) > 1:
            raise InputError("the columns differ in length")
        for row in zip(*(data[name] for name in names), strict=True):
            yield dict(zip(names, row, strict=True))
    else:
        yield from map(_record_of, data if isinstance(data, Iterable) else [data])


def _record_of(row: Any) -> Record:
    if isinstance(row, Mapping):
        return dict(row)
    if isinstance(row, list | tuple | np.ndarray) and len(row) == 2:
        return {"text": row[0], "label": row[1]}
    raise DTypeError(f"a row is {row!r:.40}; give (text, label) pairs, dicts or a DataFrame")


def _plain(value: object) -> object:
    """For what JSON does not know."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return sorted(value, key=str) if isinstance(value, set | frozenset) else str(value)


def _finite(value: object) -> object:
    if not isinstance(value, float | np.floating) or np.isfinite(value):
        return value
    return None if np.isnan(value) else str(value)


def write_json_lines(data: Any, path: Path) -> None:
    """A DataFrame's default columns 0, 1... become 1, 2..., as in a file without a header."""
    if hasattr(data, "iloc") and is_table(data) and list(data) == list(range(data.shape[1])):
        data = data.rename(columns=lambda number: str(number + 1))
    encode = json.JSONEncoder(ensure_ascii=False, default=_plain).encode
    with path.open("w", encoding="utf-8", errors="replace") as file:
        for record in records_in(data):
            line = encode(record)
            if "Infinity" in line:  # JSON has no such number.
                line = encode({name: _finite(value) for name, value in record.items()})
            file.write(f"{line}\n")


def texts_in(data: Any, text_column: str | Iterable[str] | None = None) -> list[str]:
    """Strings as they are; or for each row of a table, its text columns joined."""
    if not is_table(data):
        if is_path(data) or isinstance(data, bytes) or not isinstance(data, Iterable):
            raise DTypeError("give a list of texts, even for one; or a DataFrame or Parquet file")
        if getattr(data, "ndim", 1) == 2:
            return [" ".join(map(str, row)) for row in data]
        return list(data.fillna("") if hasattr(data, "fillna") else data)
    names = text_column.split(",") if isinstance(text_column, str) else list(text_column or ())
    texts = []
    for record in records_in(data):
        names = names or (list(record) if len(record) == 1 else ["text"])
        if not record.keys() >= set(names):
            raise InputError(f"give text_column, as one or more of {', '.join(map(str, record))}")
        texts.append(" ".join(str(record[name]) for name in names if record[name] is not None))
    return texts
