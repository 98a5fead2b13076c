#!/usr/bin/env python3
"""The TagSpace benchmark's network and defaults in PyTorch: the peer that compare.py measures.

Trains on the first rows of a prepared folder, on one thread, and prints one JSON object. Its
`cpu_seconds` cover the training loop alone, without start-up or reading.
"""

import argparse
import itertools
import json
import random
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import torch  # type: ignore[import-not-found]
from torch.nn import functional  # type: ignore[import-not-found]

BATCH_SIZE = 5
LEARNING_RATE = 0.01
NEGATIVES = 3
MARGIN = 0.1
EMBEDDING = 10
FILTERS = 1000
WINDOW = 5


class Row(NamedTuple):
    tag: int
    words: list[int]


def read_rows(folder: Path) -> Iterator[Row]:
    for file in sorted(folder.iterdir()):
        with file.open(encoding="ascii") as lines:
            for line in lines:
                tag, words = line.split(",")
                if words.strip():
                    yield Row(int(tag), [int(word) for word in words.split()])


def batches(rows: list[Row]) -> Iterator[list[Row]]:
    """Shuffles 100 batches at a time and sorts 20 by length, as the benchmark's reader does."""
    for i in range(0, len(rows), 100 * BATCH_SIZE):
        window = rows[i : i + 100 * BATCH_SIZE]
        random.shuffle(window)
        for j in range(0, len(window), 20 * BATCH_SIZE):
            group = sorted(window[j : j + 20 * BATCH_SIZE], key=lambda row: -len(row.words))
            for k in range(0, len(group) - BATCH_SIZE + 1, BATCH_SIZE):
                yield group[k : k + BATCH_SIZE]


def xavier(rows: int, columns: int) -> torch.Tensor:
    return torch.nn.init.xavier_uniform_(torch.empty(rows, columns)).requires_grad_()


class TagSpace:
    def __init__(self, words: int, tags: int) -> None:
        self.text_emb = xavier(words, EMBEDDING)
        self.tag_emb = xavier(tags, EMBEDDING)
        self.conv_w = xavier(WINDOW * EMBEDDING, FILTERS)
        self.conv_b = torch.zeros(FILTERS, requires_grad=True)
        self.fc_w = xavier(FILTERS, EMBEDDING)
        self.fc_b = torch.zeros(EMBEDDING, requires_grad=True)

    def cosines(self, texts: list[list[int]]) -> torch.Tensor:
        """Of each text with every tag."""
        width = max(map(len, texts))
        ids = torch.tensor([text + [-1] * (width - len(text)) for text in texts])
        present = (ids >= 0)[..., None]
        embedded = functional.embedding(ids.clamp(min=0), self.text_emb, sparse=True) * present
        padded = functional.pad(embedded, (0, 0, WINDOW // 2, (WINDOW - 1) // 2))
        convolved = padded.unfold(1, WINDOW, 1).transpose(2, 3).flatten(2) @ self.conv_w
        pooled = convolved.masked_fill_(~present, float("-inf")).max(1).values
        # Bias and tanh keep order, so they can follow the maximum, as they do in Rowhouse.
        encoded = torch.tanh(pooled + self.conv_b) @ self.fc_w + self.fc_b
        return functional.normalize(encoded, dim=1) @ functional.normalize(self.tag_emb, dim=1).T

    def loss(self, batch: list[Row]) -> torch.Tensor:
        cosines = self.cosines([row.words for row in batch])
        own = torch.tensor([[row.tag] for row in batch])
        others = torch.ones_like(cosines).scatter_(1, own, 0)
        negatives = torch.multinomial(others, NEGATIVES, replacement=True)
        hinge = functional.relu(MARGIN - cosines.gather(1, own) + cosines.gather(1, negatives))
        return hinge.max(1).values.mean()

    def step(self, batch: list[Row]) -> float:
        """One step of SGD, which touches only the batch's words. Returns the loss."""
        loss = self.loss(batch)
        loss.backward()
        with torch.no_grad():
            for weights in vars(self).values():
                weights.add_(weights.grad, alpha=-LEARNING_RATE)
                weights.grad = None
        return float(loss.item())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that `rowhouse prepare` wrote")
    parser.add_argument("examples", type=int, help="the most rows to train on")
    options = parser.parse_args()
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    rows = list(itertools.islice(read_rows(options.data / "train_data"), options.examples))
    model = TagSpace(
        words=int((options.data / "vocab_text.txt").read_text()),
        tags=int((options.data / "vocab_tag.txt").read_text()),
    )

    start = time.process_time()
    losses = [model.step(batch) for batch in batches(rows)]
    result = {
        "cpu_seconds": time.process_time() - start,
        "examples": len(losses) * BATCH_SIZE,
        "loss": sum(losses) / len(losses),
        "version": torch.__version__,
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main()
