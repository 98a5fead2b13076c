#!/usr/bin/env python3
"""Measures `rowhouse predict --listen` beside fastText behind FastAPI and uvicorn, under wrk.

Each server has one core, and is charged its CPU time for requests of a single text. Then Rowhouse's
model is replaced ten times under the same load. Needs wrk, and fasttext, fastapi and uvicorn; with
uvloop and httptools, uvicorn is also measured at its fastest.
"""

import importlib.util
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from rounds import hardware, measure, new_parser

APP = """import fasttext, fastapi, pydantic
model, app = fasttext.load_model("model.bin"), fastapi.FastAPI()
class Request(pydantic.BaseModel):
    texts: list[str]
    k: int = 1
@app.post("/predict")
async def predict(request: Request):
    answers = zip(*model.predict(request.texts, request.k))
    return {"predictions": [[{"tag": t, "score": float(s)} for t, s in zip(*a)] for a in answers]}
"""
# It sends each line of the file `bodies` in turn.
LOAD = """local requests, count = {}, 0
function init()
  for body in io.lines("bodies") do
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body))
  end
end
function request() count = count + 1; return requests[count % #requests + 1] end
function done(summary, latency)
  local e = summary.errors
  local failures = e.connect + e.read + e.write + e.status + e.timeout
  print(summary.requests, failures, latency:percentile(99))
end
"""
SECONDS = 4


class Server(NamedTuple):
    url: str
    pid: int

    def cpu_seconds(self) -> float:
        """This is the number that Linux gives a process's CPU clock."""
        return time.clock_gettime(~self.pid << 3 | 2)

    def metric(self, name: str) -> float:
        with urllib.request.urlopen(f"{self.url}/metrics") as reply:
            return float(re.findall(rf"^{name} (\S+)", reply.read().decode(), re.MULTILINE)[0])


@contextmanager
def started(core: int, command: list[str], port_flag: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = free.getsockname()
    with subprocess.Popen(
        ["taskset", "-c", str(core), *command, f"{port_flag}={address[1]}"]
    ) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(address) == 0:
                        break
                time.sleep(0.05)
            yield Server(f"http://127.0.0.1:{address[1]}", process.pid)
        finally:
            process.terminate()


def start_load(server: Server, seconds: int) -> "subprocess.Popen[str]":
    command = ["wrk", "-t1", "-c16", f"-d{seconds}s", "-s", "load.lua", f"{server.url}/predict"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def outcome(load: "subprocess.Popen[str]") -> list[int]:
    """Requests, failures, and the 99th percentile in microseconds."""
    return list(map(int, load.communicate()[0].splitlines()[-1].split()))


def rate(core: int, command: list[str], port_flag: str) -> tuple[float, float]:
    """Requests per CPU second, and the 99th percentile in milliseconds."""
    with started(core, command, port_flag) as server:
        outcome(start_load(server, 1))
        start = server.cpu_seconds()
        requests, failures, p99 = outcome(start_load(server, SECONDS))
        if failures:
            sys.exit(f"{failures} requests failed for {command}")
        return requests / (server.cpu_seconds() - start), p99 / 1000


def swap_models(core: int, command: list[str]) -> None:
    with started(core, command, "--listen") as server:
        load, memory = start_load(server, 2 * SECONDS), []
        current = json.loads(Path("model/current.json").read_text())
        for swap in range(1, 11):
            shutil.copytree(
                f"model/epoch_{current['epoch']}", f"model/epoch_{current['epoch'] + 1}"
            )
            current["epoch"] += 1
            Path("current").write_text(json.dumps(current))
            Path("current").replace("model/current.json")
            while server.metric("rowhouse_model_loads_total") <= swap:
                time.sleep(0.05)
            time.sleep(0.1)
            memory.append(round(server.metric("process_resident_memory_bytes") / 1e6))
        if load.poll() is not None:
            sys.exit("the load ended before the swaps")
        requests, failures, _ = outcome(load)
    print(f"\nAcross 10 swaps, {failures} of {requests:,} requests failed. MB after each: {memory}")


def main() -> None:
    parser = new_parser(__doc__)
    parser.add_argument("lines", type=Path, help="labelled text, as fastText's lines")
    options = parser.parse_args()
    lines, rowhouse = options.lines.resolve(), str(Path(options.rowhouse).resolve())
    os.sched_setaffinity(0, os.sched_getaffinity(0) - {options.core} or {options.core})
    ours = [rowhouse, "predict", "--model_dir=model"]
    uvicorn = [sys.executable, "-m", "uvicorn", "app:app", "--log-level=warning"]
    sides = {
        "Rowhouse": partial(rate, options.core, ours, "--listen"),
        "uvicorn": partial(
            rate, options.core, [*uvicorn, "--loop=asyncio", "--http=h11"], "--port"
        ),
    }
    if importlib.util.find_spec("uvloop") and importlib.util.find_spec("httptools"):
        sides["uvicorn, uvloop and httptools"] = partial(rate, options.core, uvicorn, "--port")
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        texts = re.sub(r"__label__\S+ *", "", lines.read_text()).splitlines()[:2000]
        Path("bodies").write_text("\n".join(json.dumps({"texts": [text]}) for text in texts))
        Path("app.py").write_text(APP)
        Path("load.lua").write_text(LOAD)
        training = [rowhouse, "train", f"--input={lines}", "--model_dir=model"]
        subprocess.run(training, stdout=subprocess.DEVNULL, check=True)
        fasttext = importlib.import_module("fasttext")
        fasttext.train_supervised(str(lines), thread=1, verbose=0).save_model("model.bin")
        runs = measure(sides, options.rounds)
        print(f"One core of {hardware()}.\n")
        print("| Server | Requests per CPU second | p99, ms | Rowhouse / it |")
        print("|---|--:|--:|--:|")
        for name, own in runs.items():
            rates, p99s = zip(*own, strict=True)
            ratio = median(
                run[0] / other for run, other in zip(runs["Rowhouse"], rates, strict=True)
            )
            print(f"| {name} | {median(rates):,.0f} | {median(p99s):.2f} | {ratio:.1f} |")
        swap_models(options.core, ours)


if __name__ == "__main__":
    main()
