"""`rowhouse serve` processes, and rows_bench as their client."""

import json
import socket
import subprocess
from typing import Any

from rounds import BAZEL_BIN, usage_of

Figures = dict[str, float]


def steps(store: str, *each: str) -> list[Figures]:
    command = [str(BAZEL_BIN / "tools/bench/rows_bench"), store, *each]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [json.loads(line) for line in lines.splitlines()]


class Server:
    def __init__(self, rowhouse: str, *flags: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.endpoint = f"127.0.0.1:{free.getsockname()[1]}"
        self.rowhouse = rowhouse
        self.process = subprocess.Popen([rowhouse, "serve", f"--endpoints={self.endpoint}", *flags])
        self.store = f"server,{self.endpoint},{self.process.pid}"
        self.peak_bytes = 0
        self.cpu_seconds = 0.0

    def report(self) -> Any:
        command = [self.rowhouse, "inspect", self.endpoint, "--json", "--timeout_secs=60"]
        return json.loads(subprocess.check_output(command))

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        usage = usage_of(self.process)
        self.peak_bytes, self.cpu_seconds = usage.ru_maxrss * 1024, usage.ru_utime + usage.ru_stime
