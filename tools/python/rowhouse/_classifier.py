"""The tagger as an estimator of scikit-learn's."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._errors import InputError
from ._records import texts_in
from ._tagger import Tagger
from ._train import train


def _texts_in(samples: Any) -> list[str]:
    """All columns of a DataFrame count, as they do for other estimators."""
    return texts_in(
        samples, list(samples) if hasattr(samples, "iloc") and samples.ndim == 2 else None
    )


def _is_indicator_matrix(rows: list[Any]) -> bool:
    """Whether a list's items are rows of 0 and 1, rather than lists of labels."""
    if not all(isinstance(row, list | tuple | np.ndarray) for row in rows):
        return False
    widths = set(map(len, rows))
    return (
        len(widths) == 1 and min(widths) > 1 and all(cell in (0, 1) for row in rows for cell in row)
    )


class TagSpaceClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classifies raw text. Settings that are None are chosen for the data.

    The labels are one for each text; or for several, a list or set of them for each text, or a 0/1
    matrix. `predict` answers in the same form. `flags` takes any other flag of `rowhouse train`.

        TagSpaceClassifier().fit(texts, labels).predict(new_texts)
    """

    def __init__(
        self,
        *,
        pass_num: int | None = None,
        base_lr: float | None = None,
        loss: str | None = None,
        ngrams: int | None = None,
        subwords: str | None = None,
        class_weight: str | None = None,
        random_state: Any = 1,
        verbose: bool | None = None,
        flags: Mapping[str, Any] | None = None,
    ) -> None:
        self.pass_num = pass_num
        self.base_lr = base_lr
        self.loss = loss
        self.ngrams = ngrams
        self.subwords = subwords
        self.class_weight = class_weight
        self.random_state = random_state
        self.verbose = verbose
        self.flags = flags

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def _number_labels(self, labels: Any) -> list[list[int]]:
        """Sets `classes_`, and returns each text's classes by their places in it."""
        labels = labels.toarray() if hasattr(labels, "toarray") else labels
        rows = list(np.asarray(labels)) if hasattr(labels, "shape") else list(labels)
        several = [isinstance(row, list | tuple | set | frozenset | np.ndarray) for row in rows]
        is_matrix = labels.ndim == 2 if hasattr(labels, "ndim") else _is_indicator_matrix(rows)
        if is_matrix and len(rows[0]) > 1:
            self._form, matrix = "matrix", np.asarray(rows)
            if not np.isin(matrix, (0, 1)).all():
                raise InputError("a matrix of labels may hold only 0 and 1")
            self.classes_ = np.arange(matrix.shape[1])
        elif any(several) and not is_matrix:
            if not all(several):
                raise InputError(
                    "give a list of labels for every text, or one label for every text"
                )
            self._form, binarizer = "lists", MultiLabelBinarizer()
            matrix = binarizer.fit_transform(rows)
            self.classes_ = binarizer.classes_
        else:
            self._form, single = "single", column_or_1d(labels, warn=True)
            check_classification_targets(single)
            self.classes_, places = np.unique(single, return_inverse=True)
            return [[place] for place in places.tolist()]
        return [row.nonzero()[0].tolist() for row in matrix]

    def fit(self, X: Any, y: Any) -> "TagSpaceClassifier":  # noqa: N803
        texts = _texts_in(X)
        labels = self._number_labels(y) if texts else []
        if len(texts) != len(labels) or not texts:
            raise InputError(f"there are {len(texts)} texts, and labels for {len(labels)}")
        counts = np.bincount(
            [place for own in labels for place in own], minlength=len(self.classes_)
        )
        self._priors = counts / len(texts)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        flags = {
            name: getattr(self, name)
            for name in ("pass_num", "base_lr", "loss", "ngrams", "subwords")
        }
        flags |= {"class_weights": self.class_weight, "seed": seed, **(self.flags or {})}
        with tempfile.TemporaryDirectory(prefix="rowhouse-") as folder:
            self.summary_ = train(
                input=zip(texts, labels, strict=True),
                text_column="text",
                tag_column="label",
                model_dir=folder,
                progress=self.verbose,
                **flags,
            )
            self._tagger = Tagger(folder)
            self._files = {
                file.name: file.read_bytes() for file in Path(self._tagger._folder).iterdir()
            }
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the model's files."""
        return {name: value for name, value in super().__getstate__().items() if name != "_tagger"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_files" in state:
            with tempfile.TemporaryDirectory(prefix="rowhouse-") as folder:
                for name, data in self._files.items():
                    Path(folder, name).write_bytes(data)
                self._tagger = Tagger(folder)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:  # noqa: N803
        """A column for each of `classes_`. A text without a known word gets their shares."""
        check_is_fitted(self, "_tagger")
        texts = _texts_in(X)
        columns = np.array(self._tagger.tags, np.int64)
        probabilities = np.zeros((len(texts), len(self.classes_)))
        first = 0
        for sizes, tags, scores in self._tagger._rank(texts, len(columns), True, -1.0):
            rows = first + np.arange(len(sizes))
            probabilities[rows.repeat(sizes), columns[tags]] = scores
            probabilities[rows[sizes == 0]] = self._priors
            first += len(sizes)
        if self._form == "single":
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def predict(self, X: Any) -> Any:  # noqa: N803
        probabilities = self.predict_proba(X)
        if self._form == "single":
            return self.classes_[probabilities.argmax(axis=1)]
        chosen = probabilities >= self._tagger._facts["threshold"]
        if self._form == "matrix":
            return chosen.astype(int)
        return [self.classes_[row].tolist() for row in chosen]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:  # noqa: N803
        """The share of texts whose labels are exactly right."""
        check_is_fitted(self, "_tagger")
        if self._form != "lists":
            return float(super().score(X, y, sample_weight))
        right = [set(ours) == set(own) for ours, own in zip(self.predict(X), y, strict=True)]
        return float(np.average(right, weights=sample_weight))
