"""A database among threads, signals, forks, exits and servers that die."""

import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import rowhouse as rh
import torch
from support import reserve_port, run


def test_a_closed_database_says_so(db):
    table = db.create_table("t")
    db.close()
    db.close()
    with pytest.raises(rh.Error, match="closed; open it again"):
        table.pull([1])


def test_dead_and_absent_servers_are_named(servers):
    table = rh.connect(servers.endpoints, timeout=3).create_table("t")
    servers.kill()
    for _ in range(2):
        with pytest.raises(TimeoutError, match=r"127\.0\.0\.1.*connect again"):
            table.pull([1, 2, 3])
    with reserve_port() as port, pytest.raises(rh.TimeoutError, match="rowhouse serve"):
        rh.connect(f"127.0.0.1:{port.getsockname()[1]}", timeout=0.2)


def test_ctrl_c_ends_a_wait_and_the_database_goes_on(servers):
    with rh.connect(servers.endpoints, timeout=999) as db:
        table = db.create_table("t", mean=1)
        for process in servers.processes:
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
        # The other thread runs only if the wait has released the GIL.
        with pytest.raises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            table.pull([1])
        for process in servers.processes:
            process.send_signal(signal.SIGCONT)
        assert table.pull([1]).tolist() == [[1]]


def test_a_signal_handler_cannot_use_the_database_whose_call_it_interrupts(servers):
    with rh.connect(servers.endpoints, timeout=999) as db:
        table = db.create_table("t")
        for process in servers.processes:
            process.send_signal(signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
        before = signal.signal(signal.SIGUSR1, lambda *_: db.close())
        with pytest.raises(rh.Error, match="signal handler"):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGUSR1)).start()
            table.pull([1])
        signal.signal(signal.SIGUSR1, before)


def test_the_exit_waits_for_the_call_of_a_daemon_thread():
    program = """import numpy, rowhouse, threading
table = rowhouse.embedded().create_table("t", 32)
table.assign(range(100_000), rows := numpy.ones((100_000, 32), "f"))
def search():
    started.set()
    table.top_k(rows[:500], 5)
started = threading.Event()
threading.Thread(target=search, daemon=True).start()
print(started.wait())"""
    assert run(sys.executable, "-c", program) == "True\n"


def test_threads_take_turns(db):
    table = db.create_table("t")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: table.add([1, 2], [1, 1]), range(400)))
    assert table.pull([1, 2]).tolist() == [[400], [400]]


def test_a_forked_worker_is_told_what_to_do(db):
    table = db.create_table("t", mean=1)
    loader = torch.utils.data.DataLoader([1], num_workers=1, collate_fn=table.pull)
    with pytest.raises(rh.Error, match="before a fork"):
        next(iter(loader))
    with pytest.raises(rh.Error, match="pickled"):
        pickle.dumps(table)
    assert table.pull([1]).tolist() == [[1]]


def test_an_embedded_database_that_is_never_closed_is_saved_at_the_exit(tmp_path):
    program = "import rowhouse; t = rowhouse.embedded('s').create_table('t'); t.assign([1], [2])"
    run(sys.executable, "-c", program, cwd=tmp_path)
    table = rh.embedded(tmp_path / "s", read_only=True)["t"]
    assert table.pull([1]).tolist() == [[2]]
    with pytest.raises(rh.InputError, match="read-only"):
        table.erase([1])
