"""The change log: durable servers, followers, and taking over."""

import json
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import rowhouse as rh
from support import (
    COMMAND,
    DEADLINE,
    ROOT,
    Servers,
    attempt,
    labelled_texts,
    refusal,
    reserve_port,
    run,
    wait_until,
)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows_by_key(table):
    return {
        int(key): row.tobytes()
        for keys, rows in table.scan()
        for key, row in zip(keys, rows, strict=True)
    }


def failure(*arguments):
    """The message of a `rowhouse` that fails, with any status."""
    done = attempt(COMMAND, *arguments)
    assert done.returncode != 0
    return done.stderr


def test_an_embedded_client_that_is_killed_loses_nothing():
    program = """if True:
        import os, rowhouse as rh
        db = rh.embedded("s", durable=True, fsync=True)
        table = db.create_table("t")
        table.add([1, 2], [[1], [1]])
        db.checkpoint("one")
        table.add([1], [[5]])
        db.restore("one")
        table.add([1, 3], [[1], [1]])
        table.erase([2])
        os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -9
    assert "in its log" in failure("redeal", "--snapshot_dir=s", "--pservers=2", "--out=two")
    for options in {"read_only": True}, {}:
        with rh.embedded("s", **options) as db:
            assert db["t"].pull([1, 2, 3]).tolist() == [[2], [0], [1]]
    run(COMMAND, "redeal", "--snapshot_dir=s", "--pservers=2", "--out=two")


def test_a_folder_with_only_a_log_is_named_as_such():
    with Servers(1, "s", "--durable") as servers:
        with rh.connect(servers.endpoints) as db:
            db.create_table("t").add([1], [[1]])
        servers.kill()
        assert not list(Path("s").glob("*/step_*"))
        for command in (
            ("inspect", "s"),
            ("inspect", "s/server_0"),
            ("redeal", "--snapshot_dir=s", "--pservers=2", "--out=two"),
        ):
            assert "server_0 has pushes in its log" in failure(*command)


def test_a_damaged_snapshot_loses_nothing_and_a_damaged_log_stops_the_server():
    with Servers(1, "s", "--durable", "--snapshot_steps=10") as servers:
        with rh.connect(servers.endpoints) as db:
            table = db.create_table("t")
            pushes = 0
            while (
                len(list(Path("s/server_0").glob("step_*"))) < 3
                or Path("s/server_0/log_0").exists()
            ):
                table.add([1], [[1]])
                pushes += 1
            servers.kill()
        newest = max(Path("s/server_0").glob("step_*"), key=lambda path: int(path.name[5:]))
        (newest / "label.sst").write_bytes(b"damaged")
        servers.flags[-1] = "--snapshot_steps=1000000"
        servers.start()
        with rh.connect(servers.endpoints) as db:
            assert db["t"].pull([1]).tolist() == [[pushes]]
            db["t"].add([1], [[1]])
        servers.kill()
        log = max(Path("s/server_0").glob("log_*"), key=lambda path: int(path.name[4:]))
        log.write_bytes(b"x" + log.read_bytes()[1:])
        files = {path: path.read_bytes() for path in Path("s").rglob("*") if path.is_file()}
        assert f"{log} is damaged at byte 0" in refusal("serve", *servers.flags)
        assert files == {path: path.read_bytes() for path in Path("s").rglob("*") if path.is_file()}


def test_a_damaged_first_snapshot_loses_nothing():
    with rh.embedded("s", durable=True) as db:
        db.create_table("t").add([1], [[3]])
    [label] = Path("s/server_0").glob("step_*/label.sst")
    label.write_bytes(b"damaged")
    with rh.embedded("s") as db:
        assert db["t"].pull([1]).tolist() == [[3]]


def test_the_log_of_a_lone_server_is_refused_by_one_of_two():
    with Servers(1, "s", "--durable") as alone, reserve_port() as port:
        with rh.connect(alone.endpoints) as db:
            db.create_table("t").add([1], [[3]])
        alone.kill()
        two = f"--endpoints={alone.endpoints},127.0.0.1:{port.getsockname()[1]}"
        error = refusal("serve", two, f"--current_endpoint={alone.endpoints}", "--snapshot_dir=s")
    assert "ran alone" in error
    with rh.embedded("s") as db:
        assert db["t"].pull([1]).tolist() == [[3]]


def test_without_its_folder_a_durable_server_acknowledges_nothing():
    with Servers(1, "s", "--durable") as servers, rh.connect(servers.endpoints) as db:
        table = db.create_table("t")
        Path("s").rename("moved")
        with pytest.raises(rh.Error, match="is gone"):
            table.add([1], [[1]])
        Path("moved").rename("s")
        table.add([2], [[1]])
        servers.kill()
        servers.start()
        assert table.pull([1, 2]).tolist() == [[0], [1]]


def test_a_follower_with_only_its_old_snapshot_is_not_promoted():
    with rh.embedded("follower") as db:
        db.create_table("t")
    with reserve_port() as absent:
        follow = f"--follow=127.0.0.1:{absent.getsockname()[1]}"
        with Servers(1, "follower", follow) as follower:
            assert "only its last snapshot" in failure("promote", follower.endpoints)


def test_while_the_log_cannot_be_written_pushes_fail_and_reads_go_on():
    with Servers(1, "s", "--durable") as servers, rh.connect(servers.endpoints) as db:
        table = db.create_table("t")
        limit = servers.processes[0].pid, resource.RLIMIT_FSIZE
        resource.prlimit(*limit, (10, resource.RLIM_INFINITY))
        with pytest.raises(rh.Error, match="a crash would undo it"):
            table.add([1], [[1]])
        with pytest.raises(rh.Error, match="nothing was changed"):
            table.add([2], [[1]])
        assert table.pull([1, 2]).tolist() == [[1], [0]]
        resource.prlimit(*limit, (resource.RLIM_INFINITY,) * 2)
        table.add([3], [[1]])
        servers.kill()
        servers.start()
        assert table.pull([1, 2, 3]).tolist() == [[1], [0], [1]]


@pytest.mark.parametrize("tier", [(), ("--disk_dir=rows", "--cache_gb=0.0001")])
def test_a_follower_keeps_equal_through_every_change_and_then_takes_over(tier):
    run(COMMAND, "keygen", "--key_dir=k")
    run(COMMAND, "keygen", "--key_dir=k", "--clients=copy", "--read_only")
    with ExitStack() as stack:
        leader = stack.enter_context(Servers(1, "leader", "--durable", "--key_dir=k"))
        db = stack.enter_context(rh.connect(leader.endpoints, "k"))
        draw = np.random.default_rng(1)
        table = db.create_table("t", width=8, optimizer=rh.Adam(0.1), precision="bf16", max_age=8)

        def push():
            table.push(draw.integers(5000, size=1000), draw.random((1000, 8), np.float32))

        push()
        with reserve_port() as port:
            own = f"--endpoints=127.0.0.1:{port.getsockname()[1]}"
            error = failure("serve", own, f"--follow={leader.endpoints}")
            assert "give one with --follow_key_dir" in error
        following = f"--follow={leader.endpoints}", "--key_dir=k", "--follow_key_dir=k/copy"
        follower = stack.enter_context(Servers(1, "follower", "--durable", *following, *tier))
        copy = stack.enter_context(rh.connect(follower.endpoints, "k"))

        def await_equal():
            wait_until(
                lambda: (
                    copy.tables() == db.tables() and rows_by_key(copy["t"]) == rows_by_key(table)
                )
            )

        for change in (
            lambda: [push() for _ in range(20)],
            lambda: db.checkpoint("then"),
            lambda: table.erase(np.arange(2000)),
            lambda: db.create_table("other"),
            lambda: db.drop_table("other"),
            lambda: db.restore("then"),
            lambda: (
                leader.kill(),
                copy["t"].top_k(np.ones((1, 8), np.float32), k=1),
                leader.start(),
            ),
            push,
        ):
            change()
            await_equal()
        with pytest.raises(rh.InputError, match=f"its leader, {leader.endpoints}"):
            copy["t"].erase([1])
        report = json.loads(run(COMMAND, "inspect", follower.endpoints, "--key_dir=k", "--json"))
        assert (report["leader"], report["lag_seconds"] > 0) == (leader.endpoints, True)

        promote = "promote", follower.endpoints
        assert "still answers" in failure(*promote, "--key_dir=k")
        push()
        last = rows_by_key(table)
        leader.processes[0].terminate()
        leader.processes[0].wait()
        assert "only reading" in failure(*promote, "--key_dir=k/copy")
        limit = follower.processes[0].pid, resource.RLIMIT_FSIZE
        resource.prlimit(*limit, (10, resource.RLIM_INFINITY))
        assert "goes on following" in failure(*promote, "--key_dir=k")
        resource.prlimit(*limit, (resource.RLIM_INFINITY,) * 2)
        run(COMMAND, *promote, "--key_dir=k")
        assert rows_by_key(copy["t"]) == last
        copy["t"].assign([-1], np.ones((1, 8), np.float32))
        follower.kill()
        follower.start()
        copy["t"].add([-1], np.ones((1, 8), np.float32))
        assert copy["t"].pull([-1]).tolist() == [[2] * 8]


def test_a_stopped_follower_holds_nothing_up_and_an_empty_leader_wipes_nothing():
    with (
        Servers(1, "leader") as leader,
        Servers(1, "follower", f"--follow={leader.endpoints}") as follower,
        rh.connect(follower.endpoints) as copy,
    ):
        with rh.connect(leader.endpoints) as db:
            table = db.create_table("t", width=1024)
            follower.processes[0].send_signal(signal.SIGSTOP)
            for _ in range(100):
                table.add(np.arange(256), np.ones((256, 1024), np.float32))
            follower.processes[0].send_signal(signal.SIGCONT)
        wait_until(lambda: "t" in copy.tables() and (copy["t"].pull(np.arange(256)) == 100).all())
        leader.kill()
        leader.start()
        inspect = COMMAND, "inspect", leader.endpoints, "--json"
        wait_until(lambda: "followers" in json.loads(run(*inspect)))
        assert len(copy["t"]) == 256
        with reserve_port() as port:
            own = f"127.0.0.1:{port.getsockname()[1]}"
            two = f"--endpoints={own},{follower.endpoints}", f"--current_endpoint={own}"
            error = refusal("serve", *two, f"--follow={leader.endpoints}")
        assert "as many --endpoints" in error


def test_a_follower_of_a_job_ends_with_its_tables_across_a_rollback():
    texts, labels = labelled_texts(3000)
    Path("t.csv").write_text(
        "".join(f"{label},{text}\n" for label, text in zip(labels, texts, strict=True))
    )
    with reserve_port() as port:
        endpoint = f"127.0.0.1:{port.getsockname()[1]}"
        job = (
            COMMAND,
            "train",
            f"--endpoints={endpoint}",
            "--snapshot_dir=s",
            "--snapshot_steps=1000",
        )
        data = "--input=t.csv", "--preset=benchmark", "--encoder=bag", "--pass_num=20"
        with ExitStack() as stack:

            def start(*flags):
                process = stack.enter_context(
                    subprocess.Popen([*job, *flags], stdout=subprocess.DEVNULL)
                )
                stack.callback(process.kill)
                return process

            server = start("--role=pserver")
            follower = stack.enter_context(Servers(1, "follower", f"--follow={endpoint}"))
            copy = stack.enter_context(rh.connect(follower.endpoints))
            trainer = start("--role=trainer", *data)
            wait_until(lambda: copy.tables() and len(list(Path("s/server_0").glob("step_*"))) > 1)
            trainer.send_signal(signal.SIGSTOP)
            server.kill()
            server.wait()
            server = start("--role=pserver")
            wait_until(
                lambda: "followers" in run(COMMAND, "inspect", endpoint, "--timeout_secs=60")
            )
            trainer.send_signal(signal.SIGCONT)
            assert (trainer.wait(DEADLINE), server.wait(DEADLINE)) == (0, 0)
            saved = Path("model_/epoch_20/weights.safetensors").read_bytes()
            tables = [copy[name] for name in copy.tables()]
            assert len(tables) == 2
            wait_until(lambda: all(table.pull(np.arange(3)).tobytes() in saved for table in tables))


def test_the_example_serves_what_it_has_just_learnt():
    with Servers(1, "a") as leader, Servers(1, "b", f"--follow={leader.endpoints}") as follower:
        printed = run(
            sys.executable,
            ROOT / "examples/online_learning.py",
            leader.endpoints,
            follower.endpoints,
        )
    assert "recommends [900, 901, 902, 903, 904]" in printed
