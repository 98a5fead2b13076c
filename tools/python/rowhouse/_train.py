"""`rowhouse train` as a function."""

import ctypes
import difflib
import json
import logging
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from . import _native
from ._errors import InputError
from ._records import is_path, parquet_files, write_json_lines
from ._spec import as_text

_LOG = logging.getLogger("rowhouse")


class _Display:
    """Passes a job's log on, and perhaps shows its notes and a bar on standard error."""

    def __init__(self, shown: bool, names: dict[str, str]) -> None:
        self._shown = shown
        self._names = names
        self._width = 0

    def rename(self, text: str) -> str:
        """The user knows nothing of the files that stand in for data in memory."""
        for path, name in self._names.items():
            text = text.replace(f"{path}:", f"{name}, row ").replace(path, name)
        return text.replace(", row  ", ": ")

    def _draw(self, line: str) -> None:
        if self._shown and (line or self._width):
            print(f"\r{line:{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
            self._width = len(line)

    def update(self, job: ctypes.c_void_p, running: bool) -> None:
        state = json.loads(_native.call("RhWatchJob", job)[0])
        for line in map(self.rename, state["log"]):
            self._draw("")
            kind, _, text = line.partition(": ")
            _LOG.log(logging.INFO if kind == "note" else logging.WARNING, "%s", text)
            if self._shown and kind == "note":
                print(line, file=sys.stderr)
        unit, done, total, loss = (
            state["progress"][key] for key in ("unit", "done", "total", "loss")
        )
        if not running or total == 0:
            return self._draw("")
        bar = f"[{'#' * int(14 * done / total):14}] {done / total:4.0%}"
        return self._draw(
            f"{bar}  {unit} {min(int(done) + 1, total)}/{total}"
            + (f"  loss {loss:.4f}" if loss else "")
        )


def _run(settings: dict[str, str], display: _Display) -> dict[str, Any]:
    """On another thread, so that this one can draw, and hear of Ctrl-C."""
    job = ctypes.c_void_p()
    _native.call("RhNewJob", ctypes.byref(job))
    with ThreadPoolExecutor(1) as pool:
        try:
            result = pool.submit(_native.call, "RhTrain", job, _native.to_json(settings))
            while not wait([result], timeout=0.1).done:
                display.update(job, running=True)
        finally:
            _native.call("RhCancelJob", job)
            pool.shutdown()
            display.update(job, running=False)
            _native.start("RhFreeJob", job)
    try:
        return dict(json.loads(result.result()[0]))
    except InputError as error:
        raise InputError(display.rename(str(error))) from None


def train(*, progress: bool | None = None, **flags: Any) -> dict[str, Any]:
    """Trains as `rowhouse train` does, with its flags as keywords, and returns the summary.

    `input` and `test_input` may also be a DataFrame, an Arrow table, a Parquet file, a dict of
    columns, or a list of (text, label) pairs or of dicts. Progress is shown in a terminal or a
    notebook, unless `progress` says otherwise. Ctrl-C stops the job.

        summary = rowhouse.train(input="train.csv", model_dir="model")
    """
    if unknown := flags.keys() - set(_native.SETTING_NAMES):
        close = (
            ["pass_num"]
            if "epoch" in min(unknown)
            else difflib.get_close_matches(min(unknown), _native.SETTING_NAMES, 1)
        )
        hint = f"did you mean {close[0]!r}?" if close else "see `rowhouse help train`"
        raise InputError(f"train has no setting {min(unknown)!r}; {hint}")
    if progress is None:
        progress = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    given = {name: value for name, value in flags.items() if value is not None}
    with tempfile.TemporaryDirectory(prefix="rowhouse-") as folder:
        names = {}
        for name in ("input", "test_input"):
            if name in given and (not is_path(data := given[name]) or parquet_files(data)):
                given[name] = Path(folder, f"{name}.jsonl")
                write_json_lines(data, given[name])
                names[str(given[name])] = str(data) if is_path(data) else name
        settings = {name: as_text(value) for name, value in given.items()}
        return _run(settings, _Display(progress, names))
