"""FM and DeepFM, through the command and from Python."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest
import rowhouse as rh
from numpy.testing import assert_allclose
from sklearn.metrics import log_loss, roc_auc_score
from support import COMMAND, ROOT, click_rows, refusal, run

TRAIN, TEST = pd.DataFrame(click_rows(4000)), pd.DataFrame(click_rows(1000, seed=2))
JOB = "--network=deepfm", "--input=train.csv", "--test_input=test.csv"


@pytest.fixture(autouse=True)
def in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TRAIN.to_csv("train.csv", index=False)
    TEST.to_csv("test.csv", index=False)


def train(*arguments, model="m"):
    """The last entry of the history."""
    run(COMMAND, *arguments, f"--model_dir={model}", "--summary=summary.json")
    return json.loads(Path("summary.json").read_text())["history"][-1]


def weights(model="m"):
    epoch = json.loads(Path(model, "current.json").read_text())["epoch"]
    return Path(model, f"epoch_{epoch}", "weights.safetensors").read_bytes()


def predict(*arguments, **options):
    return np.array(run(COMMAND, "predict", "--model_dir=m", *arguments, **options).split(), float)


@pytest.mark.parametrize("network", ["fm", "deepfm"])
def test_training_predict_and_infer_agree_with_scikit_learn(network):
    last = train("train", *JOB, f"--network={network}")
    answers = predict("test.csv")
    inferred = run(COMMAND, "infer", "--model_dir=m", "--test_input=test.csv", "--json")
    scores = json.loads(inferred.splitlines()[-1])
    expected = [
        roc_auc_score(TEST.clicked, answers),
        log_loss(TEST.clicked, answers),
        log_loss(TEST.clicked, [TEST.clicked.mean()] * len(TEST)),
    ]
    assert expected[0] > 0.84
    assert_allclose([last["auc"], last["test_loss"], last["constant_loss"]], expected, atol=1e-4)
    assert_allclose(
        [scores["auc"], scores["log_loss"], scores["constant_log_loss"]], expected, atol=1e-4
    )


def test_predict_finds_columns_by_name_and_takes_unseen_values():
    train("train", *JOB)
    answers = predict("test.csv")
    shuffled = TEST[["tags", "price", "user", "item"]].assign(spare="x")
    for text in (
        shuffled.to_csv(sep="\t"),
        shuffled.rename(columns=str.upper).to_csv(sep=";", index=False, decimal=","),
        shuffled.to_json(orient="records", lines=True),
        TEST.drop(columns="clicked").to_csv(index=False, header=False),
    ):
        assert predict(input=text).tolist() == answers.tolist()
    first, second = predict(input="user,item,price,tags\n777,new,1e9,z\n888,newer,1e8,y\n")
    assert 0 < first == second < 1
    TEST.drop(columns="item").to_csv("lacking.csv")
    assert 'lacks the column "item"' in refusal("predict", "--model_dir=m", "lacking.csv")


def test_without_a_header_no_row_is_taken_for_one():
    rows = TRAIN[["clicked", "user", "user", "price"]]
    rows.to_csv("train.csv", index=False, header=False)
    train("train", "--network=fm", "--input=train.csv")
    answers = predict(input="2,3,4\n1,1,1\n")
    frame = pd.DataFrame([[0, 2, 3, 4], [0, 1, 1, 1], [0, 1, 1, np.inf]])
    assert_allclose(rh.ClickModel("m").predict(frame)[:2], answers, atol=1e-6)


def test_frames_and_parquet_give_the_commands_bytes():
    train("train", *JOB)
    TRAIN.to_parquet("train.parquet")
    for rows in TRAIN, "train.parquet", TRAIN.assign(tags=TRAIN.tags.str.split("|")):
        rh.train(network="deepfm", input=rows, id_columns=["user"], model_dir="python")
        assert weights("python") == weights()
    model = pickle.loads(pickle.dumps(rh.ClickModel("m")))
    assert model.columns == {
        "user": "category",
        "item": "category",
        "price": "number",
        "tags": "list",
    }
    assert_allclose(model.predict(TEST), predict("test.csv"), atol=1e-6)
    assert model.predict(TEST[:0]).shape == (0,)
    with pytest.raises(rh.InputError, match='row 1: the field "item" is missing'):
        model.predict([{"user": 1}])
    with pytest.raises(rh.InputError, match="ClickModel"):
        rh.Tagger("m")


@pytest.mark.parametrize(
    "command",
    [
        "train --threads=2",
        "train --optimizer=ftrl --base_lr=5",
        "simulate --trainers=4 --strategy=fedavg",
        "simulate --trainers=2 --strategy=async",
        "simulate --trainers=2 --strategy=ssp --wire_precision=bf16",
        "simulate --trainers=2 --strategy=geo --local_steps=10 --pass_num=12",
        "simulate --trainers=2 --strategy=local_sgd --pass_num=12",
        "launch --trainers=2 --strategy=fedavg --rounds=8 --readers=1",
        "launch --trainers=2 --strategy=fedavg --rounds=8 --input=part{id}.csv",
        "launch --trainers=2 --data_split=own --pass_num=8 --input=part{id}.csv",
    ],
)
def test_it_learns_under_each_strategy(command):
    for part in 0, 1:
        TRAIN[part::2].to_csv(f"part{part}.csv", index=False)
    verb, *flags = command.split()
    assert train(verb, *JOB, *flags)["auc"] > 0.8


def test_sync_gives_equal_bytes_on_any_servers_and_from_any_snapshot():
    job = *JOB, "--trainers=2", "--pass_num=2"
    last = train("launch", *job, "--pservers=1", model="one")
    train("launch", *job, "--pservers=3", "--readers=1")
    assert weights() == weights("one")
    durable = "launch", *job, "--snapshot_dir=s", "--snapshot_steps=30", "--snapshot_keep=99"
    train(*durable, "--pservers=2")
    run(COMMAND, "export", "--snapshot_dir=s", "--out=exported")
    assert Path("exported/weights.safetensors").read_bytes() == weights("one")
    for kept, servers in (150, 2), (30, 3):
        for snapshot in Path("s").glob("server_*/step_*"):
            if int(snapshot.name.removeprefix("step_")) > kept:
                shutil.rmtree(snapshot)
        if servers != 2:
            run(COMMAND, "redeal", "--snapshot_dir=s", "--pservers=3", "--out=dealt")
            durable = *durable, "--snapshot_dir=dealt"
        shutil.rmtree("m")
        assert train(*durable, f"--pservers={servers}") == last
        assert weights() == weights("one")
    assert "columns" in refusal(*durable, "--pservers=3", "--ignore_columns=tags")


def test_the_next_day_goes_on_from_the_model():
    first = train("train", *JOB, model="old")
    pd.DataFrame(click_rows(300, seed=3)).iloc[:, ::-1].to_csv("next.csv", index=False)
    again = "--input=next.csv", "--test_input=test.csv", "--init_from=old"
    assert train("launch", "--pservers=2", *again, "--base_lr=1e-20")["auc"] == first["auc"]
    assert train("train", *again)["auc"] > 0.83 > train("train", *JOB, "--input=next.csv")["auc"]
    TEST.drop(columns="item").to_json("lacking.jsonl", orient="records", lines=True)
    assert '"item" is missing' in refusal("train", *again, "--input=lacking.jsonl")
    assert "its columns stay" in refusal("train", *again, "--ignore_columns=tags")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--strategy=gossip --trainers=2", "try --strategy=geo"),
        ("--strategy=geo --admit_after=2", "give 1"),
        ("--dp_epsilon=1", "its keys would reveal the rows"),
        ("--use_cuda=1", "only TagSpace"),
        ("--text_column=tags", "takes a click log"),
        ("--network=tagspace --id_columns=user", "for --network=deepfm and fm"),
    ],
)
def test_what_cannot_work_is_refused_by_name(flags, cause):
    assert cause in refusal("simulate", *JOB, *flags.split())


def keys_of(cells, field):
    """[rows, 2], with 0 for no item."""
    return [[*rh.hash_keys(items, field).view(np.int64), 0][:2] for items in cells]


def onnx_answers(inputs):
    run(COMMAND, "export", "--model_dir=m", "--out=m.onnx")
    return onnxruntime.InferenceSession("m.onnx").run(["probability"], inputs)[0]


@pytest.mark.parametrize("network", ["fm", "deepfm"])
def test_onnx_gives_the_same_probabilities(network):
    train("train", *JOB, f"--network={network}")
    rows = TEST.assign(user=TEST.user * 2)  # Some are unseen.
    cells = {
        name: [str(cell).split("|") for cell in rows[name]] for name in ("user", "item", "tags")
    }
    keys = np.stack([keys_of(items, name) for name, items in cells.items()], axis=1)
    answers = onnx_answers({"keys": keys, "numbers": rows[["price"]].to_numpy(np.float32)})
    assert_allclose(answers, rh.ClickModel("m").predict(rows), atol=1e-5)


@pytest.mark.parametrize("fields", [("", ""), ("0:", "1:")])
def test_libsvm_and_libffm_lines_are_learnt_and_exported(fields):
    for name, rows in ("train", TRAIN), ("test", TEST):
        lines = (
            f"{2 * row.clicked - 1:+} {fields[0]}{row.user}:1 {fields[1]}10{row.item[1]}:7\n"
            for row in rows.itertuples()
        )
        Path(f"{name}.csv").write_text("".join(lines))
    assert train("train", *JOB)["auc"] > 0.75
    TEST.to_csv("table.csv")
    assert "neither a label nor an item" in refusal("predict", "--model_dir=m", "table.csv")
    users, items = (
        rh.hash_keys(TEST.user, "0"),
        rh.hash_keys("10" + TEST.item.str[1], fields[1][:1] or "0"),
    )
    shape = (-1, 2, 1) if fields[0] else (-1, 1, 2)
    keys = np.stack([users, items], axis=1).view(np.int64).reshape(shape)
    values = np.tile(np.float32([1, 7]), len(TEST)).reshape(shape)
    assert_allclose(onnx_answers({"keys": keys, "values": values}), predict("test.csv"), atol=1e-5)


def test_a_stored_model_gives_its_stored_answers():
    sample = ROOT / "tests/python/format_1/clicks"
    rows = pd.read_csv(sample / "answers.csv")
    assert_allclose(rh.ClickModel(sample / "model").predict(rows), rows.answer, atol=2e-6)
