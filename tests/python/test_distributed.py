"""Ranks under torchrun, and the examples."""

import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import rowhouse as rh
import torch
from support import ROOT, Servers, run, torchrun


def test_two_ranks_equal_one_with_twice_the_batch(servers, tmp_path):
    for ranks in 1, 2:
        program = ROOT / "tests/python/ranks.py"
        run(*torchrun(ranks, program, servers.endpoints, f"t{ranks}", tmp_path / f"{ranks}.pt"))
    one, two = (torch.load(tmp_path / f"{ranks}.pt") for ranks in (1, 2))
    torch.testing.assert_close(one, two, atol=1e-5, rtol=0)


def write_clicks(path, rows, draw):
    """Some users click more, and some items are clicked more."""
    pairs = [(draw.randrange(200), draw.randrange(100)) for _ in range(rows)]
    lines = (f"{int(draw.random() < (u % 2 + i % 2) * 0.4 + 0.1)},u{u},{i}\n" for u, i in pairs)
    path.write_text("label,user,item\n" + "".join(lines))
    return path


def test_deepfm_killed_with_its_servers_ends_as_the_unbroken_run(servers, tmp_path):
    draw = random.Random(1)
    data = (
        write_clicks(tmp_path / "train.csv", 40_000, draw),
        write_clicks(tmp_path / "test.csv", 2000, draw),
    )

    def command(on):
        return torchrun(2, ROOT / "examples/deepfm.py", on.endpoints, *data)

    def rows(on):
        with rh.connect(on.endpoints) as db:
            return b"".join(values.tobytes() for _, values in db["features"].scan())

    unbroken = run(*command(servers)).splitlines()
    assert float(unbroken[-1].split()[4].rstrip(",")) > 0.75
    with Servers(2, tmp_path / "broken") as broken:
        with subprocess.Popen(command(broken), stdout=subprocess.PIPE, text=True) as job:
            assert job.stdout.readline().strip() == unbroken[0]
            broken.kill()
            for rank in Path(f"/proc/{job.pid}/task/{job.pid}/children").read_text().split():
                os.kill(int(rank), signal.SIGKILL)
        broken.start()
        assert run(*command(broken)).splitlines() == unbroken[1:]
        assert rows(broken) == rows(servers)


def test_two_towers_recommend_what_was_held_out(tmp_path):
    """Each user likes 20 of the 25 items of one of 20 tastes."""
    draw = random.Random(1)
    likes = [
        (user, 2**40 + 25 * (user % 20) + item)
        for user in range(400)
        for item in draw.sample(range(25), 20)
    ]
    (tmp_path / "likes.csv").write_text("user,item\n" + "".join(f"{u},{i}\n" for u, i in likes))
    output = run(sys.executable, ROOT / "examples/two_tower.py", tmp_path / "likes.csv")
    assert float(output.split()[-1]) > 0.9


def test_the_examples_are_short():
    sizes = [len(path.read_text().splitlines()) for path in (ROOT / "examples").glob("*.py")]
    assert 0 < max(sizes) < 100
