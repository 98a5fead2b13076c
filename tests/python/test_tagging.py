import json
import os
import pickle
import signal
import threading

import numpy as np
import pandas as pd
import pyarrow
import pytest
import rowhouse as rh
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer
from support import COMMAND, labelled_texts, run

TEXTS, LABELS = labelled_texts(300)
FRAME = pd.DataFrame({"label": LABELS, "text": TEXTS})
NEW = ["oil prices climb", "late\0goal", "zzzz", "", "probe \ud800 orbit"]


def files_of(model_dir):
    return {path.relative_to(model_dir): path.read_bytes() for path in model_dir.rglob("*.*")}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With train.csv, and the model that the command makes of it."""
    path = tmp_path_factory.mktemp("command")
    FRAME.to_csv(path / "train.csv", index=False)
    FRAME.set_index(FRAME.index.to_numpy() ** 2).to_parquet(path / "train.parquet")
    run(COMMAND, "train", "--input=train.csv", "--model_dir=model", "--seed=3", cwd=path)
    return path


@pytest.mark.parametrize(
    "data",
    [
        "train.csv",
        "train.parquet",
        FRAME,
        pyarrow.table(FRAME),
        FRAME.to_dict("list"),
        FRAME.to_dict("records"),
        list(zip(TEXTS, LABELS, strict=True)),
    ],
    ids=lambda data: type(data).__name__,
)
def test_train_gives_the_commands_bytes(folder, tmp_path, data):
    summary = rh.train(
        input=folder / data if isinstance(data, str) else data, model_dir=tmp_path, seed=3
    )
    assert summary["examples"] >= len(TEXTS)
    assert files_of(tmp_path) == files_of(folder / "model") != {}


def test_progress_and_warnings_are_shown(tmp_path, capsys, caplog):
    holes = FRAME.assign(label=FRAME["label"].mask(FRAME.index == 4))
    rh.train(input=holes, model_dir=tmp_path, pass_num=300, preset="benchmark", progress=True)
    assert "/300" in capsys.readouterr().err
    assert "input, row 5" in caplog.text


def test_wrong_settings_are_named(tmp_path):
    for flags, says in [
        ({"pas_num": 1}, "'pass_num'"),
        ({"pass_num": 0}, "pass_num"),
        ({"tag_column": "absent"}, "absent"),
        ({"input": TEXTS}, "pairs"),
        ({"input": tmp_path / "absent.parquet"}, "absent.parquet"),
    ]:
        with pytest.raises(rh.InputError, match=says):
            rh.train(**{"input": FRAME, "model_dir": tmp_path} | flags)


def test_ctrl_c_stops_training(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        rh.train(input=FRAME, model_dir=tmp_path, preset="benchmark", pass_num=1e6)


def test_a_tagger_answers_as_the_command(folder):
    tagger = pickle.loads(pickle.dumps(rh.Tagger(folder / "model")))
    texts = (TEXTS + NEW[:1] + NEW[2:4]) * 8

    def command(*flags):
        output = run(
            COMMAND,
            "predict",
            "--model_dir=model",
            "--json",
            *flags,
            cwd=folder,
            input="\n".join(texts) + "\n",
        )
        return map(json.loads, output.splitlines())

    for flags, options in (["--k=2"], {"k": 2}), (["--threshold=auto"], {"threshold": "auto"}):
        expected = [
            [(one["tag"], pytest.approx(one["score"], abs=1e-6)) for one in row]
            for row in command(*flags)
        ]
        assert tagger.predict(texts, **options) == expected
    for ours, theirs in zip(tagger.embed(texts), command("--embed"), strict=True):
        assert ours.tolist() == pytest.approx(theirs or [0] * len(ours), abs=1e-6)
    assert [row[0][0] if row else None for row in tagger.predict(NEW)] == [
        "business",
        "sport",
        None,
        None,
        "science",
    ]
    for data in FRAME, FRAME["text"], np.array(TEXTS), folder / "train.parquet":
        assert tagger.predict(data) == tagger.predict(TEXTS)
    for wrong, says in (
        ("oil", "list"),
        (["oil", None], "text 1"),
        (FRAME.add_suffix("s"), "text_column"),
    ):
        with pytest.raises(rh.InputError, match=says):
            tagger.predict(wrong)


@pytest.mark.parametrize(
    "labels", [LABELS, [len(label) for label in LABELS], pd.Series(LABELS) == "sport"]
)
def test_the_classifier_keeps_its_labels_through_a_pickle(labels):
    model = pickle.loads(pickle.dumps(rh.TagSpaceClassifier().fit(TEXTS, labels)))
    assert model.predict(TEXTS).tolist() == list(labels)
    probabilities = model.predict_proba(NEW)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert probabilities[2] == pytest.approx(np.unique(labels, return_counts=True)[1] / len(TEXTS))


def test_the_classifier_works_in_scikit_learns_tools():
    pipeline = make_pipeline(FunctionTransformer(np.char.upper), rh.TagSpaceClassifier())
    assert (
        cross_val_score(pipeline, np.array(TEXTS), LABELS, cv=2, scoring="roc_auc_ovr").min() > 0.99
    )
    search = GridSearchCV(rh.TagSpaceClassifier(), {"ngrams": [1, 2]}, cv=2).fit(
        FRAME[["text"]], LABELS
    )
    assert search.best_score_ > 0.95
    with pytest.raises(NotFittedError):
        clone(search.best_estimator_).predict(TEXTS)


def test_the_classifier_takes_several_labels():
    others, more = labelled_texts(300, seed=2)
    texts = [f"{one} {other}" for one, other in zip(TEXTS, others, strict=True)] + [
        "nothing at all"
    ] * 20
    lists = [sorted(set(pair)) for pair in zip(LABELS, more, strict=True)] + [[]] * 20
    matrix = MultiLabelBinarizer().fit_transform(lists)
    for labels in lists, matrix, matrix.tolist():
        assert rh.TagSpaceClassifier().fit(texts, labels).score(texts, labels) > 0.95


def test_a_partitioned_parquet_folder_has_the_columns_of_its_names(tmp_path):
    FRAME.to_parquet(tmp_path / "rows", partition_cols=["label"])
    rh.train(input=tmp_path / "rows", model_dir=tmp_path / "model")
    assert rh.Tagger(tmp_path / "model").predict(["shares fall"])[0][0][0] == "business"
