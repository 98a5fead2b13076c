"""A saved FM or DeepFM."""

import ctypes
import json
import os
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

import numpy as np

from . import _native
from ._arrays import Floats
from ._errors import InputError
from ._records import is_path, parquet_files, write_json_lines


class ClickModel:
    """Predicts with a model of `network="deepfm"` or `"fm"`, as `rowhouse predict` does.

    `columns` has the kind of each column that it learns from, in the model's order.

        ClickModel("model").predict([{"user": 7, "item": 31, "price": 2.5}])
    """

    def __init__(self, model_dir: str | os.PathLike[str]) -> None:
        self._handle = ctypes.c_void_p()
        (columns,) = _native.call(
            "RhOpenClickModel", os.fsencode(model_dir), ctypes.byref(self._handle)
        )
        # Not at the exit, when a daemon thread may still be predicting.
        weakref.finalize(self, _native.start, "RhFreeClickModel", self._handle).atexit = False
        self._folder = os.path.realpath(model_dir)
        self._lock = threading.Lock()
        self.columns: dict[str, str] = {
            column["name"]: column["kind"]
            for column in json.loads(columns)["all"]
            if column["kind"] not in ("label", "ignored")
        }

    def __reduce__(self) -> tuple[type["ClickModel"], tuple[str]]:
        """A pickle names the model's folder."""
        return ClickModel, (self._folder,)

    def _predict_file(self, path: str | os.PathLike[str]) -> Floats:
        with self._lock:
            (answers,) = _native.call("RhPredictClicks", self._handle, os.fsencode(path))
        return np.frombuffer(answers, np.float32).copy()

    def predict(self, rows: Any) -> Floats:
        """The probability of the positive label, for each row of anything that `train` takes."""
        if is_path(rows) and not parquet_files(rows):
            return self._predict_file(rows)
        with tempfile.TemporaryDirectory(prefix="rowhouse-") as folder:
            path = Path(folder, "rows.jsonl")
            if isinstance(rows, list) and rows and isinstance(rows[0], str):  # As libsvm's lines.
                path.write_text("\n".join(rows), encoding="utf-8")
            else:
                write_json_lines(rows, path)
            try:
                return self._predict_file(path)
            except InputError as error:
                raise InputError(str(error).replace(f"{path}:", "row ")) from None
