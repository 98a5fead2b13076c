"""The disk tier, through the command and from Python."""

import json
import random
import resource
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
import rowhouse as rh
from numpy.testing import assert_array_equal
from support import COMMAND, DEADLINE, Servers, run, wait_until

JOBS = {
    "tagspace": ("--input=texts.csv", "--preset=benchmark", "--encoder=bag", "--ngrams=2"),
    "deepfm": ("--input=clicks.csv", "--network=deepfm", "--preset=benchmark", "--admit_after=2"),
}
SIZES = "--emb_dim=32", "--optimizer=adagrad", "--batch_size=100", "--pass_num=2"


@pytest.fixture(autouse=True)
def in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw = random.Random(1)
    rows = [
        [f"w{draw.randrange(1 + draw.randrange(15000))}" for _ in range(6)] for _ in range(10000)
    ]
    for name, header, glue in ("texts", "label,text", " "), ("clicks", "label,a,b,c,d,e,f", ","):
        lines = (f"{len(row[0]) % 2},{glue.join(row)}" for row in rows)
        Path(f"{name}.csv").write_text("\n".join([header, *lines]))


def weights(model):
    return Path(model, "epoch_2/weights.safetensors").read_bytes()


def rows_of(keys):
    return np.repeat(np.asarray(keys, np.float32)[:, None], 16, axis=1)


def fill(table, count):
    for keys in np.array_split(np.arange(count), count // 2000):
        table.assign(keys, rows_of(keys))


@pytest.mark.parametrize("job", JOBS)
def test_training_ends_with_the_bytes_of_a_run_in_memory_also_after_a_kill(job):
    flags = *JOBS[job], *SIZES
    run(COMMAND, "train", *flags, "--model_dir=memory")
    # With their optimiser's state, the tables are twice the model.
    tier = "--disk_dir=rows", f"--cache_gb={2 * len(weights('memory')) / 20 / 1e9}"
    saving = "--snapshot_dir=s", "--snapshot_steps=25"
    command = [COMMAND, "train", *flags, *tier, *saving, "--model_dir=tier"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as doomed:
        wait_until(lambda: list(Path("s").glob("server_0/step_*/cold_*")))
        doomed.kill()
    assert not Path("tier/epoch_2").exists()
    run(*command)
    assert weights("tier") == weights("memory")

    run(COMMAND, "export", "--snapshot_dir=s", "--out=exported")
    assert Path("exported/weights.safetensors").read_bytes() == weights("memory")
    run(COMMAND, "launch", "--pservers=2", *flags, *tier, "--model_dir=served")
    assert weights("served") == weights("memory")
    assert sorted(map(str, Path("rows").glob("*/*"))) == ["rows/tier_0/LOCK", "rows/tier_1/LOCK"]


def test_checkpoints_and_restarts_with_and_without_the_tier():
    keys = np.arange(0, 40000, 7)
    with rh.embedded("s", disk_dir="rows", cache_gb=0.0003) as db:
        table = db.create_table("t", width=16)
        fill(table, 40000)
        db.checkpoint("full")
        table.erase(np.arange(20000))
        assert len(table) == 20000
        db.restore("full")
        assert_array_equal(table.pull(keys), rows_of(keys))
        assert table.top_k(np.ones((1, 16), np.float32), k=2)[0].tolist() == [[39999, 39998]]
    with rh.embedded("s") as db:
        assert_array_equal(db["t"].pull(keys), rows_of(keys))
    with Servers(
        2, "two", "--disk_dir=rows", "--cache_gb=0.0003", "--checkpoint_dir=s/checkpoints"
    ) as servers:
        with rh.connect(servers.endpoints) as db:
            db.restore("full")
            assert len(db["t"]) == 40000
            assert_array_equal(db["t"].pull(keys), rows_of(keys))
        report = json.loads(run(COMMAND, "inspect", servers.endpoints.split(",")[0], "--json"))
    [table] = report["tables"]
    assert 0 <= table["hit_rate"] < 0.5
    assert min(table["disk_reads"], table["disk_writes"], table["disk_bytes"]) > 0


def test_a_full_disk_refuses_pushes_serves_reads_and_loses_nothing():
    with (
        Servers(1, "s", "--disk_dir=rows", "--cache_gb=0.0003") as servers,
        rh.connect(servers.endpoints) as db,
    ):
        table = db.create_table("t", width=16)
        fill(table, 30000)
        aging = db.create_table("aging", max_age=8)
        aging.push([1], [[1]])
        limit = servers.processes[0].pid, resource.RLIMIT_FSIZE
        resource.prlimit(*limit, (4096, resource.RLIM_INFINITY))
        taken = 30000
        with pytest.raises(rh.Error, match="room in --disk_dir"):
            while taken < 200000:
                table.assign(
                    np.arange(taken, taken + 1000), rows_of(np.arange(taken, taken + 1000))
                )
                taken += 1000
        for _ in range(20):
            with pytest.raises(rh.Error, match="room in --disk_dir"):
                aging.push([2], [[1]])
        assert (len(table), len(aging)) == (taken, 1)
        for keys in np.array_split(np.arange(taken), 20):
            assert_array_equal(table.pull(keys), rows_of(keys))

        resource.prlimit(*limit, (resource.RLIM_INFINITY,) * 2)
        deadline = time.monotonic() + DEADLINE
        while len(table) == taken:
            try:
                table.assign([taken], rows_of([taken]))
            except rh.Error:
                assert time.monotonic() < deadline
        assert (
            sum(len(keys) for keys, rows in table.scan() if (rows == rows_of(keys)).all())
            == taken + 1
        )


def test_a_cache_without_a_folder_or_beyond_the_memory_is_refused():
    with pytest.raises(rh.InputError, match="disk_dir"):
        rh.embedded(cache_gb=1)
    with pytest.raises(rh.InputError, match="cache_gb is over"):
        rh.embedded(disk_dir="rows", cache_gb=1e6)
    with pytest.raises(rh.InputError, match="disk_dir"):
        rh.train(input="texts.csv", model_dir="m", cache_gb=1)
