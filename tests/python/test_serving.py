"""`rowhouse predict --listen`."""

import http.client
import json
import shutil
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
import rowhouse as rh
from support import COMMAND, DEADLINE, click_rows, labelled_texts, refusal, reserve_port, wait_until

ROW = {"user": "7", "item": "i3", "price": 2.5, "tags": ["a", "b"]}


class Served:
    def __init__(self, port):
        self.port = port

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=DEADLINE)

    def ask(self, body=None, path="/predict"):
        """The status and the reply."""
        text = json.dumps(body) if isinstance(body, dict) else body
        with closing(self.connect()) as connection:
            connection.request("GET" if body is None else "POST", path, text)
            reply = connection.getresponse()
            is_json = reply.getheader("Content-Type") == "application/json"
            return reply.status, json.load(reply) if is_json else reply.read().decode()

    def predict(self, **request):
        status, reply = self.ask(request)
        assert status == 200, reply
        return reply["predictions"]

    def metric(self, name):
        lines = (line.rpartition(" ") for line in self.ask(path="/metrics")[1].splitlines())
        return next(float(value) for found, _, value in lines if found == name)


@contextmanager
def serving(model_dir):
    with reserve_port() as holder:
        port = holder.getsockname()[1]
        command = [COMMAND, "predict", f"--model_dir={model_dir}", f"--listen={port}"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                assert f"http://127.0.0.1:{port}" in server.stderr.readline()
                yield Served(port)
            finally:
                server.terminate()
        assert server.returncode == 0


def train_clicks(model_dir, seed=1):
    rh.train(network="deepfm", input=click_rows(500), model_dir=model_dir, seed=seed, pass_num=1)
    return pytest.approx(rh.ClickModel(model_dir).predict([ROW]).tolist())


def test_a_tagger_answers_as_it_does_in_python(tmp_path):
    pairs = [(text, f'"{tag}"\\') for text, tag in zip(*labelled_texts(300), strict=True)]
    rh.train(input=pairs, model_dir=tmp_path)
    texts = ["shares fall", "", "team wins"] * 20
    with serving(tmp_path) as server:
        for options in {}, {"k": 2}, {"k": -1, "probabilities": True}, {"threshold": "auto"}:
            expected = rh.Tagger(tmp_path).predict(texts, **options)
            assert server.predict(texts=texts, **options) == [
                [{"tag": tag, "score": pytest.approx(score)} for tag, score in tags]
                for tags in expected
            ]
        assert server.ask(path="/healthz") == (200, "ok\n")
        assert server.metric("rowhouse_predictions_total") == 4 * len(texts)


def test_a_network_takes_lists_of_numbers(tmp_path):
    (tmp_path / "rows.csv").write_text("label,a,b\n" + "0,0,1\n1,1,0\n" * 50)
    rh.train(data_dir=tmp_path / "rows.csv", network="softmax", base_lr=1, model_dir=tmp_path / "m")
    with serving(tmp_path / "m") as server:
        assert [best["tag"] for (best,) in server.predict(rows=[[0, 1], [1, 0]])] == ["0", "1"]
        assert server.ask({"rows": [[1]]})[0] == 400


def test_wrong_requests_get_their_cause_and_the_server_goes_on(tmp_path):
    expected = train_clicks(tmp_path)
    with serving(tmp_path) as server, socket.create_connection(("127.0.0.1", server.port)) as slow:
        slow.sendall(b"POST /predict HTTP/1.1\r\nContent-Length: 99\r\n\r\n{")
        for body, cause in [
            ('{"rows": [', "not valid JSON"),
            (b'{"rows": ["\xff"]}', "not valid JSON"),
            ('{"rows": [1e999]}', "too large"),
            ("[]", "one list"),
            ('{"rows": [{"user": ' + "[" * 200_000 + "]" * 200_000 + "}]}", "objects"),
            ({"texts": ["words"]}, "objects"),
            ({"rows": [ROW, {"user": 1}]}, 'rows:2: the field "item" is missing'),
            ({"rows": [ROW | {"price": "dear"}]}, '"dear" is none'),
            ({"rows": [ROW | {"user": [1, 2]}]}, "is a list"),
            ({"rows": [{}] * 10_001}, "10000 at most"),
            ({"rows": [], "k": 0}, "k must be"),
            ({"rows": [], "top": 1}, '"top" is unknown'),
        ]:
            status, reply = server.ask(body)
            assert (status, cause in reply["error"]) == (400, True), reply
        assert server.ask(" " * (5 << 20))[0] == 413
        assert [server.ask(path=path)[0] for path in ("/predict", "/")] == [405, 404]
        with socket.create_connection(("127.0.0.1", server.port), DEADLINE) as endless:
            endless.sendall(b"POST /predict HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
            with pytest.raises(ConnectionError):
                endless.sendall(b"1" * (64 << 20))
        assert server.predict(rows=[list(ROW.values())]) == expected
        slow.settimeout(DEADLINE)
        assert slow.recv(99).startswith(b"HTTP/1.1 408")
        assert slow.recv(99) == b""
        assert server.predict(rows=[ROW]) == expected


def test_newer_models_are_taken_up_under_load_and_damaged_ones_are_not(tmp_path):
    model_dir, done = tmp_path / "m", threading.Event()
    expected = train_clicks(model_dir)

    def load(server):
        statuses = set()
        with closing(server.connect()) as connection:
            while not done.is_set():
                connection.request("POST", "/predict", json.dumps({"rows": [ROW]}))
                reply = connection.getresponse()
                statuses.add(reply.status if reply.read() else None)
        return statuses

    with serving(model_dir) as server, ThreadPoolExecutor() as pool:
        statuses = pool.submit(load, server)
        try:
            for seed in range(2, 5):
                assert server.predict(rows=[ROW]) == expected
                newer = train_clicks(model_dir, seed)
                assert newer.expected != expected
                expected = newer
                wait_until(lambda newer=newer: server.predict(rows=[ROW]) == newer)
            newest = train_clicks(tmp_path / "next", seed=9)
            shutil.copytree(tmp_path / "next/epoch_1", model_dir / "epoch_2")
            with (model_dir / "epoch_2/weights.safetensors").open("r+b") as file:
                file.seek(-9, 2)
                file.write(b"damage")
            failures = server.metric("rowhouse_model_load_failures_total")
            current = model_dir / "current.json"
            (tmp_path / "current").write_text(
                json.dumps(json.loads(current.read_text()) | {"epoch": 2})
            )
            (tmp_path / "current").replace(current)
            wait_until(lambda: server.metric("rowhouse_model_load_failures_total") > failures)
            assert server.predict(rows=[ROW]) == expected
            shutil.copytree(tmp_path / "next/epoch_1", model_dir / "epoch_2", dirs_exist_ok=True)
            wait_until(lambda: server.predict(rows=[ROW]) == newest)
        finally:
            done.set()
        assert statuses.result() == {200}


def test_it_listens_beyond_loopback_only_if_allowed(tmp_path):
    error = refusal("predict", f"--model_dir={tmp_path}", "--listen=0.0.0.0:8080")
    assert "--allow_insecure" in error
