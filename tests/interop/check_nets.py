"""Trains small nets, and holds what ONNX Runtime and safetensors read in them to Rowhouse's word.

Usage: check_nets.py ROWHOUSE. tools/interop.sh runs it with the packages that it needs.
"""

import json
import struct
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from harness import Workplace, check_all
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from numpy.typing import NDArray
from safetensors.numpy import load_file

Floats = NDArray[np.float32]

TOLERANCE = 1e-5
LOGIT_TOLERANCE = 1e-3
CLASSES = 4
CIFAR = (3, 32, 32)
# Each with the shape of its examples. The cnn's pools meet odd sizes.
NETWORKS = [
    ("softmax", (6, 5)),
    ("mlp", (6, 5)),
    ("cnn", (11, 14)),
    ("mlp", (7,)),
    ("ctr", (15,)),
    ("mlp", CIFAR),
    ("resnet18", CIFAR),
]


def write_rows(stem: Path, count: int, shape: tuple[int, ...]) -> tuple[Floats, NDArray[np.uint8]]:
    """Noise about a pattern for each class: images as IDX or CIFAR files, and rows as CSV."""
    patterns = np.random.default_rng(0).normal(size=(CLASSES, *shape))
    draw = np.random.default_rng(count)
    labels = draw.integers(CLASSES, size=count).astype(np.uint8)
    values = (patterns[labels] + 1.5 * draw.normal(size=(count, *shape))).astype(np.float32)
    if len(shape) == 1:
        header = ",".join([*(f"x{i}" for i in range(shape[0])), "label"])
        table = np.column_stack([values, labels])
        np.savetxt(f"{stem}.csv", table, "%.9g", ",", header=header, comments="")
        return values, labels
    pixels = np.clip(100 * values, 0, 255).astype(np.uint8)
    if shape == CIFAR:
        file = stem.with_name("test_batch.bin" if stem.name == "test" else "data_batch_1.bin")
        file.write_bytes(np.column_stack([labels, pixels.reshape(count, -1)]).tobytes())
        return pixels.astype(np.float32), labels
    for name, array in ("images-idx3", pixels), ("labels-idx1", labels):
        start = struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape)
        Path(f"{stem}-{name}-ubyte").write_bytes(start + array.tobytes())
    return pixels[:, None].astype(np.float32), labels


class Net(Workplace):
    """One that Rowhouse trains and exports in `folder`."""

    def __init__(self, folder: Path, network: str, shape: tuple[int, ...]) -> None:
        super().__init__(folder)
        (folder / "data").mkdir()
        train, test = (20, 4) if shape == CIFAR else (300, 100)
        write_rows(folder / "data/train", train, shape)
        self.inputs, self.labels = write_rows(folder / "data/test", test, shape)
        self.run(f"train --network={network} --data_dir=data --model_dir=m --pass_num=2")
        self.run("export --model_dir=m/epoch_2 --format=onnx --out=m.onnx")
        self.session = onnxruntime.InferenceSession(folder / "m.onnx")

    @cached_property
    def predicted(self) -> Floats:
        text = "".join(",".join(map(str, example.ravel())) + "\n" for example in self.inputs)
        lines = self.run("predict --model_dir=m/epoch_2 --k=-1 --json", text)
        probabilities = np.zeros((len(self.inputs), CLASSES), np.float32)
        for row, line in zip(probabilities, lines.splitlines(), strict=True):
            for answer in json.loads(line):
                row[int(answer["tag"])] = answer["score"]
        assert probabilities.std() > 0.01
        return probabilities

    def onnx(self, inputs: Floats) -> Floats:
        return np.asarray(self.session.run(["probabilities"], {"input": inputs})[0], np.float32)


def resnet_features(w: dict[str, Floats], x: Floats) -> Floats:
    numbers = iter(range(1, 21))

    def layer(x: Floats, side: int, stride: int) -> Floats:
        n, pad = next(numbers), side // 2
        x = np.pad(x, ((pad, pad), (pad, pad), (0, 0)))
        windows = sliding_window_view(x, (side, side, x.shape[2]))[::stride, ::stride]
        x = np.tensordot(windows.reshape(*windows.shape[:2], -1), w[f"conv{n}_w"], 1)
        x = (x - w[f"bn{n}_mean"]) / np.sqrt(w[f"bn{n}_variance"] + np.float32(1e-5))
        return np.asarray(x * w[f"bn{n}_scale"] + w[f"bn{n}_shift"], np.float32)

    x = layer(x.transpose(1, 2, 0), 3, 1).clip(0)
    for stride in 1, 1, 2, 1, 2, 1, 2, 1:
        branch = layer(layer(x, 3, stride).clip(0), 3, 1)
        x = (branch + (x if stride == 1 else layer(x, 1, stride))).clip(0)
    return np.asarray(x.mean(axis=(0, 1)), np.float32)


def documented_probabilities(folder: Path, x: Floats) -> Floats:
    """As in docs/model-format.md."""
    w = load_file(folder / "weights.safetensors")
    network = json.loads((folder / "model.json").read_text())["network"]
    if network["input"] != "float":
        x = x / np.float32(255)
    if network["input"] == "cifar":
        mean, deviation = [0.4914, 0.4822, 0.4465], [0.2023, 0.1994, 0.2010]
        x = ((x.T - mean) / deviation).T.astype(np.float32)
    if network["kind"] == "resnet18":
        x = resnet_features(w, x)
    if network["kind"] == "cnn":
        x = x.transpose(1, 2, 0)
        for name in "conv1", "conv2":
            height, width, _ = x.shape
            windows = sliding_window_view(np.pad(x, ((2, 2), (2, 2), (0, 0))), (5, 5, x.shape[2]))
            x = windows.reshape(height, width, -1) @ w[f"{name}_w"] + w[f"{name}_b"]
            x = x[: height // 2 * 2, : width // 2 * 2].reshape(height // 2, 2, width // 2, 2, -1)
            x = x.max(axis=(1, 3)).clip(0)
    for name in sorted({key[:-2] for key in w if key.startswith("fc")}):
        logits = x.ravel() @ w[f"{name}_w"] + w[f"{name}_b"]
        x = logits.clip(0)
    odds = np.exp(logits - logits.max())
    return np.asarray(odds / odds.sum(), np.float32)


def onnx_gives_the_probabilities_of_predict(net: Net) -> None:
    expected = net.predicted
    assert_allclose(net.onnx(net.inputs), expected, rtol=0, atol=TOLERANCE)
    assert_allclose(net.onnx(net.inputs[:1]), expected[:1], rtol=0, atol=TOLERANCE)


def onnx_gives_the_logits_of_predict(net: Net) -> None:
    """An error in a logit is a relative one in a probability. predict prints six decimals."""
    assert_allclose(net.onnx(net.inputs), net.predicted, rtol=LOGIT_TOLERANCE / 2, atol=6e-7)


def infer_reports_the_accuracy_of_onnx(net: Net) -> None:
    accuracy = np.mean(net.onnx(net.inputs).argmax(axis=1) == net.labels)
    assert net.run("infer --model_dir=m/epoch_2 --data_dir=data") == f"epoch:2\tacc:{accuracy:f}\n"


def safetensors_opens_the_documented_weights(net: Net) -> None:
    found = [documented_probabilities(net.folder / "m/epoch_2", x) for x in net.inputs]
    assert_allclose(found, net.predicted, rtol=0, atol=TOLERANCE)


CHECKS = [
    onnx_gives_the_probabilities_of_predict,
    onnx_gives_the_logits_of_predict,
    infer_reports_the_accuracy_of_onnx,
    safetensors_opens_the_documented_weights,
]


if __name__ == "__main__":
    nets = {f"{name} {shape}": partial(Net, network=name, shape=shape) for name, shape in NETWORKS}
    check_all(nets, CHECKS)
