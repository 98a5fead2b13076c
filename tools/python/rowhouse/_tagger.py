"""A saved text model."""

import ctypes
import gc
import itertools
import json
import os
import threading
import warnings
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Floats
from ._errors import InputError
from ._records import texts_in

# Ctrl-C takes effect between batches of this size.
_TEXTS_AT_A_TIME = 2048
Columns = str | Iterable[str] | None


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Answers have no cycles, yet the garbage collector would search them again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Tagger:
    """Tags text with the model in a folder, as `rowhouse predict` does. Threads may share it.

    Texts are a list or Series of strings; or a DataFrame or Parquet file, whose column `text`, or
    `text_column`, is read.

        Tagger("model").predict(["Shares fall as oil climbs"], k=2)
    """

    def __init__(self, model_dir: str | os.PathLike[str]) -> None:
        self._handle = ctypes.c_void_p()
        facts, folder = _native.call(
            "RhOpenTagger", os.fsencode(model_dir), ctypes.byref(self._handle)
        )
        # Not at the exit, when a daemon thread may still be tagging.
        weakref.finalize(self, _native.start, "RhFreeTagger", self._handle).atexit = False
        self._facts = json.loads(facts)
        self._folder = os.fsdecode(os.path.realpath(folder))
        self._lock = threading.Lock()
        self.tags: list[str] = self._facts["tags"]

    def __reduce__(self) -> tuple[type["Tagger"], tuple[str]]:
        """A pickle names the model's folder."""
        return Tagger, (self._folder,)

    def _ask(self, function: str, texts: list[str], *arguments: object) -> Iterator[list[bytes]]:
        for first in range(0, len(texts), _TEXTS_AT_A_TIME):
            batch = _native.BorrowedTexts(texts[first : first + _TEXTS_AT_A_TIME])
            with self._lock:
                outputs = _native.call(function, self._handle, batch, *arguments)
            yield outputs

    def _rank(
        self, texts: list[str], k: int, probabilities: bool, threshold: float
    ) -> Iterator[tuple[NDArray[np.int64], NDArray[np.uint32], Floats]]:
        """For each batch: the size of each answer, and the tags and scores of all."""
        for sizes, tags, scores in self._ask("RhRank", texts, k, probabilities, threshold):
            yield (
                np.frombuffer(sizes, np.int64),
                np.frombuffer(tags, np.uint32),
                np.frombuffer(scores, np.float32),
            )

    def predict(
        self,
        texts: Any,
        k: int | None = None,
        *,
        threshold: float | Literal["auto"] = -1,
        probabilities: bool = False,
        text_column: Columns = None,
    ) -> list[list[tuple[str, float]]]:
        """For each text, up to k tags and their scores, best first; none if no word is known.

        k is 1 by default, and -1 stands for all. Scores, and the threshold, are cosines, or else
        `probabilities`. `threshold="auto"` gives all tags that apply, with their probabilities.
        """
        if threshold == "auto":
            threshold, probabilities, k = self._facts["threshold"], True, -1 if k is None else k
        k = 1 if k is None else k
        if not isinstance(k, int | np.integer) or (k < 1 and k != -1):
            raise InputError(f"k is {k!r}; give 1 or more, or -1 for all tags")
        if probabilities and not self._facts["calibrated"]:
            warnings.warn("no rows were held out to calibrate these probabilities", stacklevel=2)
        most = len(self.tags) if k == -1 else min(int(k), len(self.tags))
        all_texts = texts_in(texts, text_column)
        batches = list(self._rank(all_texts, most, bool(probabilities), float(threshold)))
        answers: list[list[tuple[str, float]]] = []
        with _collector_paused():
            for sizes, tags, scores in batches:
                names = map(self.tags.__getitem__, tags.tolist())
                pairs = zip(names, scores.tolist(), strict=True)
                if len(tags) == len(sizes) and most == 1:
                    answers += [[pair] for pair in pairs]
                else:
                    answers += [list(itertools.islice(pairs, size)) for size in sizes.tolist()]
        return answers

    def embed(self, texts: Any, *, text_column: Columns = None) -> Floats:
        """A row for each text: its vector, of length 1; or zeros if no word is known."""
        all_texts = texts_in(texts, text_column)
        vectors = np.zeros((len(all_texts), self._facts["width"]), np.float32)
        for batch, (sizes, values) in enumerate(self._ask("RhEmbed", all_texts)):
            known = batch * _TEXTS_AT_A_TIME + np.frombuffer(sizes, np.int64).nonzero()[0]
            vectors[known] = np.frombuffer(values, np.float32).reshape(-1, vectors.shape[1])
        return vectors
