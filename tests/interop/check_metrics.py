"""Scrapes every role of two small jobs, and a follower, and has promtool judge what they serve.

Usage: check_metrics.py ROWHOUSE PROMTOOL. tools/interop.sh runs it with Debian's promtool.
"""

import contextlib
import http.client
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from harness import check_all

MANUAL = Path(__file__).parents[2] / "docs" / "monitoring.md"
DEADLINE_SECONDS = 120
COMMON = ["--hid_dim=8", "--test_dir=train_data", "--snapshot_dir=snapshots", "--snapshot_steps=2"]
# The flags of each job, and for each of its processes a metric that shows it to be under way.
JOBS = [
    (
        ["--pass_num=100000", "--readers=1", "--disk_dir=tier"],
        ["rowhouse_snapshot_step", "rowhouse_training_test_accuracy_ratio", "rowhouse_sent_bytes"],
    ),
    (
        ["--strategy=fedavg", "--rounds=100000"],
        ["rowhouse_snapshot_step", "rowhouse_training_loss", "rowhouse_training_loss"],
    ),
]


@contextlib.contextmanager
def free_ports(count: int) -> Iterator[int]:
    """Holds ports in a row, so that only a server which names them can have them."""
    while True:
        with contextlib.ExitStack() as stack:
            held = [stack.enter_context(socket.socket()) for _ in range(count)]
            held[0].bind(("127.0.0.1", 0))
            first: int = held[0].getsockname()[1]
            try:
                for offset in range(1, count):
                    held[offset].bind(("127.0.0.1", first + offset))
            except OSError:
                continue
            for own in held:
                own.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            yield first
            return


def scrape(job: subprocess.Popen[bytes], port: int, sign: str) -> str:
    deadline = time.monotonic() + DEADLINE_SECONDS
    while job.poll() is None and time.monotonic() < deadline:
        line = http.client.HTTPConnection("127.0.0.1", port, timeout=DEADLINE_SECONDS)
        with contextlib.closing(line), contextlib.suppress(ConnectionError):
            line.request("GET", "/metrics")
            page = line.getresponse().read().decode()
            if sign in page:
                return page
        time.sleep(0.05)
    raise AssertionError(f"port {port} never showed {sign}; the job's status is {job.poll()}")


def scrape_job(folder: Path, flags: list[str], signs: list[str]) -> list[str]:
    (folder / "train_data").mkdir(parents=True)
    (folder / "train_data/rows").write_text("".join(f"{i % 3},{i % 9} \n" for i in range(50)))
    (folder / "vocab_text.txt").write_text("9\n")
    (folder / "vocab_tag.txt").write_text("3\n")
    with free_ports(len(signs)) as first:
        command = [str(Path(sys.argv[1]).resolve()), "launch", *COMMON, *flags]
        command.append(f"--metrics_endpoint=127.0.0.1:{first}")
        quiet = subprocess.DEVNULL
        with subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet) as job:
            try:
                return [scrape(job, first + i, sign) for i, sign in enumerate(signs)]
            finally:
                job.terminate()


def scrape_follower() -> str:
    with free_ports(3) as first:
        own, absent_leader, metrics = (f"127.0.0.1:{first + i}" for i in range(3))
        command = [sys.argv[1], "serve", f"--endpoints={own}", f"--follow={absent_leader}"]
        command.append(f"--metrics_endpoint={metrics}")
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as follower:
            try:
                return scrape(follower, first + 2, "rowhouse_follower_lag_seconds")
            finally:
                follower.terminate()


def scrape_all(folder: Path) -> list[str]:
    pages = [page for i, job in enumerate(JOBS) for page in scrape_job(folder / str(i), *job)]
    return [*pages, scrape_follower()]


def promtool(*arguments: str, text: str) -> None:
    command = [sys.argv[2], "check", *arguments]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def promtool_accepts_every_page(pages: list[str]) -> None:
    for page in pages:
        promtool("metrics", text=page)


def promtool_accepts_the_manuals_rules(_: list[str]) -> None:
    (rules,) = re.findall(r"```yaml\n(groups:.*?)```", MANUAL.read_text(), re.DOTALL)
    promtool("rules", "/dev/stdin", text=rules)


def the_manual_lists_the_metrics_served(pages: list[str]) -> None:
    served = set(re.findall(r"^# TYPE (\w+) (\w+)$", "".join(pages), re.MULTILINE))
    listed = set(re.findall(r"^\| `(\w+)\S*` \| (\w+) \|", MANUAL.read_text(), re.MULTILINE))
    assert served == listed, served ^ listed


CHECKS = [
    promtool_accepts_every_page,
    promtool_accepts_the_manuals_rules,
    the_manual_lists_the_metrics_served,
]


if __name__ == "__main__":
    check_all({"metrics": scrape_all}, CHECKS)
