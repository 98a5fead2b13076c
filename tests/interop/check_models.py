"""Trains small models, and holds what ONNX Runtime and safetensors read in them to Rowhouse's word.

Usage: check_models.py ROWHOUSE. tools/interop.sh runs it with the packages that it needs.
"""

import json
import random
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from harness import Workplace, check_all
from numpy.testing import assert_allclose, assert_array_equal
from numpy.typing import NDArray
from safetensors.numpy import load_file

Floats = NDArray[np.float32]

TOLERANCE = 1e-5
TAGS = 7
WORDS = 40
NETWORKS = {
    # A wide margin spreads the scores, whatever rounding the CPU's kernels bring.
    "conv": "--encoder=conv --hid_dim=1000 --win_size=5 --margin=0.5",
    "conv, even window": "--encoder=conv --hid_dim=24 --win_size=4 --margin=0.5",
    "bag": "--encoder=bag --ngrams=1",
    "bag, bigrams": "--encoder=bag --ngrams=2",
    "bag, 4-grams": "--encoder=bag --ngrams=4",
    "weighted bag": "--encoder=bag --ngrams=3 --idf --subwords=2,3",
    "axes": "--encoder=bag --ngrams=2 --idf --subwords=2,5 --loss=squared_hinge",
    "axes, words alone": "--encoder=bag --loss=multinomial",
}
TRAINING = "--preset=benchmark --emb_dim=12 --optimizer=adagrad --base_lr=0.05 --pass_num=3"


def make_rows(count: int, seed: int) -> list[tuple[str, str]]:
    """Each text mixes stray words with phrases, most of which are its tag's."""
    draw = random.Random(seed)
    rows = []
    for _ in range(count):
        tag = draw.randrange(TAGS)
        words = [draw.randrange(WORDS)]
        for _ in range(draw.choice([0, 1, 2, 3, 40])):
            first = 3 * tag if draw.random() < 0.6 else draw.randrange(WORDS - 5)
            words += range(first, first + draw.randint(1, 5))
        rows.append((f"tag {tag}", " ".join(f"w{word}" for word in words)))
    return rows


TRAIN_ROWS = make_rows(400, seed=1)
TEST_ROWS = make_rows(100, seed=2)
TEXTS = [text for _, text in TEST_ROWS] + ["w3 unseen w4 w5", "unseen", ""]


class Model(Workplace):
    """One that Rowhouse trains and exports in `folder`."""

    def __init__(self, folder: Path, network: str) -> None:
        super().__init__(folder)
        for name, rows in ("train.csv", TRAIN_ROWS), ("test.csv", TEST_ROWS):
            lines = (f"{tag},{text}\n" for tag, text in [("label", "text"), *rows])
            (folder / name).write_text("".join(lines))
        self.run(f"train --input=train.csv --model_dir=m {TRAINING} {network}")
        self.run("export --model_dir=m --format=onnx --out=m.onnx")
        self.epoch = folder / "m/epoch_3"
        self.session = onnxruntime.InferenceSession(folder / "m.onnx")
        names = self.session.get_modelmeta().custom_metadata_map
        self.words: list[str] = names["words"].splitlines()
        self.tags: list[str] = names["tags"].splitlines()

    def predict(self, texts: list[str]) -> Floats:
        """Zeros where `predict` gives no answer."""
        lines = self.run("predict --model_dir=m --k=-1 --json", "\n".join(texts) + "\n")
        scores = np.zeros((len(texts), TAGS), np.float32)
        for row, line in zip(scores, lines.splitlines(), strict=True):
            for answer in json.loads(line):
                row[self.tags.index(answer["tag"])] = answer["score"]
        return scores

    def predict_known(self, texts: list[str]) -> Floats:
        """With only the words that have ids, which are all that the graph of ids is given."""
        return self.predict([" ".join(w for w in t.split() if w in self.words) for t in texts])

    def onnx(self, texts: list[str], output: str = "scores") -> Floats:
        """Text i is paired with tag i, modulo their number."""
        ids = [[self.words.index(w) for w in text.split() if w in self.words] for text in texts]
        width = max(map(len, ids))
        inputs = {
            "text": np.array([row + [-1] * (width - len(row)) for row in ids], np.int64),
            "pos_tag": np.arange(len(texts), dtype=np.int64)[:, None] % TAGS,
        }
        return np.asarray(self.session.run([output], inputs)[0], np.float32)


def onnx_scores_a_padded_batch_as_predict_does(model: Model) -> None:
    expected = model.predict_known(TEXTS)
    assert expected.std() > 0.1
    assert_allclose(model.onnx(TEXTS), expected, rtol=0, atol=TOLERANCE)
    rows = np.arange(len(TEXTS))
    cos_pos = expected[rows, rows % TAGS][:, None]
    assert_allclose(model.onnx(TEXTS, "cos_pos"), cos_pos, rtol=0, atol=TOLERANCE)


def onnx_scores_single_texts_as_predict_does(model: Model) -> None:
    scores = np.concatenate([model.onnx([text]) for text in TEXTS])
    assert_allclose(scores, model.predict_known(TEXTS), rtol=0, atol=TOLERANCE)


def onnx_scores_raw_text_as_predict_does(model: Model) -> None:
    model.run("export --model_dir=m --onnx_input=text --out=text.onnx")
    session = onnxruntime.InferenceSession(model.folder / "text.onnx")
    texts = [*TEXTS, "W3,w4  w5!\tw33x w33x", "w222", "?", "w3" * 30 + " w4"]
    for batch in texts, *([text] for text in texts[-8:]):
        (scores,) = session.run(None, {"text": batch})
        assert_allclose(scores, model.predict(batch), rtol=0, atol=TOLERANCE)


def infer_reports_the_ranks_of_onnx(model: Model) -> None:
    report = json.loads(model.run("infer --model_dir=m/epoch_3 --test_input=test.csv --k=3 --json"))
    scores = model.onnx([text for _, text in TEST_ROWS])
    own = scores[np.arange(len(TEST_ROWS)), [model.tags.index(tag) for tag, _ in TEST_ROWS]]
    ranks = (scores >= own[:, None]).sum(axis=1)
    assert_allclose(
        [report[name] for name in ("acc", "precision", "recall", "mean_rank")],
        [np.mean(ranks == 1), np.mean(ranks <= 3) / 3, np.mean(ranks <= 3), np.mean(ranks)],
        atol=1e-6,
    )


def safetensors_opens_the_weights_that_vec_lists(model: Model) -> None:
    weights = load_file(model.epoch / "weights.safetensors")
    model.run("export --model_dir=m --format=vec --out=m.vec")
    header, *rows = map(str.split, (model.folder / "m.vec").read_text().splitlines())
    vectors = np.concatenate([weights["text_emb"], weights.get("tag_emb", np.eye(TAGS))])
    assert tuple(map(int, header)) == vectors.shape
    assert_array_equal(np.array([row[1:] for row in rows], np.float32), vectors)
    tags = ["__label__" + tag.replace(" ", "%20") for tag in model.tags]
    assert [row[0] for row in rows] == model.words + tags


def ngrams_have_rows_where_they_were_asked_for(model: Model) -> None:
    """Without them, the other checks would say nothing of n-grams."""
    weights = load_file(model.epoch / "weights.safetensors")
    network = json.loads((model.epoch / "model.json").read_text())["network"]
    keys = weights.get("ngram_emb.keys", np.array([], np.uint64))
    assert (keys.size > 0) == (network.get("ngrams", 1) > 1)
    assert_array_equal(keys, np.unique(keys))


CHECKS = [
    onnx_scores_a_padded_batch_as_predict_does,
    onnx_scores_single_texts_as_predict_does,
    onnx_scores_raw_text_as_predict_does,
    infer_reports_the_ranks_of_onnx,
    safetensors_opens_the_weights_that_vec_lists,
    ngrams_have_rows_where_they_were_asked_for,
]


if __name__ == "__main__":
    check_all({name: partial(Model, network=flags) for name, flags in NETWORKS.items()}, CHECKS)
