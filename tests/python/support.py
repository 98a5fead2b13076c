"""What the tests share: servers, ways to run and to wait, and made-up data."""

import random
import socket
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COMMAND = Path(sys.executable).with_name("rowhouse")
DEADLINE = 120
TOPICS = {
    "business": "shares fall oil prices climb bank profit market",
    "sport": "team wins late goal match coach season cup",
    "science": "probe finds water orbit study cells gene telescope",
}


def reserve_port():
    """A socket that keeps a free port for a server, which may bind it too."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder


class Servers:
    def __init__(self, count, snapshot_dir, *flags):
        self.ports = [reserve_port() for _ in range(count)]
        self.endpoints = ",".join(f"127.0.0.1:{port.getsockname()[1]}" for port in self.ports)
        self.flags = [f"--endpoints={self.endpoints}", f"--snapshot_dir={snapshot_dir}", *flags]
        self.start()

    def start(self):
        self.processes = [
            subprocess.Popen([COMMAND, "serve", *self.flags, f"--current_endpoint={endpoint}"])
            for endpoint in self.endpoints.split(",")
        ]

    def kill(self):
        for process in self.processes:
            process.kill()
            process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        for port in self.ports:
            port.close()


def attempt(*command, **options):
    """Runs it to its end, whatever its status."""
    return subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=DEADLINE,
        check=False,
        **options,
    )


def run(*command, **options):
    """Returns what it printed."""
    done = attempt(*command, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def refusal(*arguments):
    """The message with which `rowhouse` refuses them as a user's mistake."""
    done = attempt(COMMAND, *arguments)
    assert done.returncode == 2, done.stderr
    return done.stderr


def wait_until(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def torchrun(ranks, *command):
    return [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr=127.0.0.1",
        f"--nproc-per-node={ranks}",
        *map(str, command),
    ]


def labelled_texts(rows, seed=1):
    draw = random.Random(seed)
    labels = draw.choices(list(TOPICS), k=rows)
    return [" as ".join(draw.sample(TOPICS[label].split(), 3)) for label in labels], labels


def click_rows(rows, seed=1):
    """A click is likely if user and item are both even or both odd, and if the price is low."""
    draw = random.Random(seed)
    for _ in range(rows):
        user, item, price = draw.randrange(20), draw.randrange(10), round(draw.uniform(0, 9), 2)
        chance = 0.05 + 0.6 * (user % 2 == item % 2) + 0.3 * (price < 3)
        yield {
            "clicked": int(draw.random() < chance),
            "user": user,
            "item": f"i{item}",
            "price": price if draw.random() < 0.95 else None,
            "tags": "|".join(draw.sample("abcd", draw.randrange(3))),
        }
