#!/usr/bin/env python3
"""FedAvg with the 784-200-200-10 network as a plain PyTorch loop, on one thread.

Prints the CPU seconds of a round, without start-up or evaluation, and then the test accuracy.
"""

import argparse
import gzip
import time
from pathlib import Path

import torch  # type: ignore[import-not-found]

CLIENTS = 100
COHORT = 10
BATCH = 10
RATE = 0.1


def load(folder: Path, part: str) -> tuple[torch.Tensor, torch.Tensor]:
    def values(name: str, header: int) -> torch.Tensor:
        data = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return torch.frombuffer(bytearray(data[header:]), dtype=torch.uint8)

    return values("images-idx3", 16).reshape(-1, 784) / 255, values("labels-idx1", 8).long()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mnist", type=Path)
    parser.add_argument("rounds", type=int)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(1)
    images, labels = load(options.mnist, "train")
    parts = torch.randperm(len(labels)).chunk(CLIENTS)
    linear, relu = torch.nn.Linear, torch.nn.ReLU
    model = torch.nn.Sequential(linear(784, 200), relu(), linear(200, 200), relu(), linear(200, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=RATE)
    shared = {name: value.clone() for name, value in model.state_dict().items()}

    start = time.process_time()
    for _ in range(options.rounds):
        mean = {name: torch.zeros_like(value) for name, value in shared.items()}
        for client in torch.randperm(CLIENTS)[:COHORT]:
            model.load_state_dict(shared)
            rows = parts[client][torch.randperm(len(parts[client]))]
            for x, y in zip(images[rows].split(BATCH), labels[rows].split(BATCH), strict=True):
                optimizer.zero_grad()
                torch.nn.functional.cross_entropy(model(x), y).backward()
                optimizer.step()
            for name, value in model.state_dict().items():
                mean[name].add_(value, alpha=1 / COHORT)
        shared = mean
    seconds = (time.process_time() - start) / options.rounds

    model.load_state_dict(shared)
    images, labels = load(options.mnist, "t10k")
    print(seconds, (model(images).argmax(1) == labels).float().mean().item())


if __name__ == "__main__":
    main()
