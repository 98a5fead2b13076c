#!/usr/bin/env python3
"""Writes a click log shaped as Criteo's: a label, 13 counts and 26 ids, with tabs and no header.

Ids follow Zipf's law, and some cells are empty. The chance of a click depends on two ids, on
whether two others match, and on one count. It prints the AUC of that rule itself, which no model
can beat by much. Needs NumPy.
"""

import argparse
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

COUNTS = 13
# From 10 to 10 million values.
ID_RANGES = np.geomspace(10, 1e7, 26).astype(np.int64)
ROWS_AT_A_TIME = 100_000


def zipf(random: np.random.Generator, ranges: NDArray[np.int64], rows: int) -> NDArray[np.int64]:
    """With exponent 1, by inverting the continuous distribution."""
    return ((ranges + 1.0) ** random.random((rows, len(ranges)))).astype(np.int64)


def scrambled(ids: NDArray[np.int64]) -> NDArray[np.int64]:
    mixed = (ids * 0x2545F491 + np.arange(ids.shape[1]) * 0x9E3779B1) % 2**32
    return np.asarray((mixed ^ (mixed >> 15)) * 0x2C1B3C6D % 2**32)


def digits(values: NDArray[np.int64], base: int, count: int, padded: bool) -> NDArray[np.uint8]:
    """Each value as `count` characters after a tab. A zero byte stands for none."""
    text = np.full((*values.shape, 1 + count), ord("\t"), np.uint8)
    alphabet, rest = np.frombuffer(b"0123456789abcdef", np.uint8), values.astype(np.uint32)
    for place in range(count, 0, -1):
        shown = padded or place == count or rest > 0
        rest, digit = np.divmod(rest, np.uint32(base))
        text[..., place] = alphabet[digit] * shown
    return text


def make_rows(
    random: np.random.Generator, rows: int
) -> tuple[bytes, NDArray[np.float64], NDArray[np.bool_]]:
    """Their text, the rule's logits, and their labels."""
    counts = zipf(random, np.geomspace(10, 9999, COUNTS).astype(np.int64), rows) - 1
    ids = scrambled(zipf(random, ID_RANGES, rows))
    signs = (ids >> 20 & 1) * 2.0 - 1
    logits = 0.7 * (signs[:, 5] + signs[:, 15]) + signs[:, 2] * signs[:, 8] - 1.5
    logits += 0.25 * np.log1p(counts[:, 6])
    labels = random.random(rows) < 1 / (1 + np.exp(-logits))
    cells = digits(counts, 10, 4, padded=False), digits(ids, 16, 8, padded=True)
    for text in cells:
        text[:, ::4, 1:][:, :2][random.random((rows, 2)) < 0.2] = 0
    columns = [labels[:, None] + ord("0"), *(text.reshape(rows, -1) for text in cells)]
    lines = np.hstack([*columns, np.full((rows, 1), ord("\n"))], dtype=np.uint8, casting="unsafe")
    return lines[lines != 0].tobytes(), logits, labels


def auc(scores: NDArray[np.float64], labels: NDArray[np.bool_]) -> float:
    negatives = np.sort(scores[~labels])
    below, not_above = (
        np.searchsorted(negatives, scores[labels], side) for side in ("left", "right")
    )
    return float((below + not_above).mean() / 2 / len(negatives))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("rows", type=int)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    random = np.random.default_rng(options.seed)
    with options.out.open("wb") as file:
        for first in range(0, options.rows, ROWS_AT_A_TIME):
            text, logits, labels = make_rows(random, min(ROWS_AT_A_TIME, options.rows - first))
            file.write(text)
            if first == 0:
                print(f"The rule's AUC on the first {len(labels)} rows: {auc(logits, labels):.4f}")


if __name__ == "__main__":
    main()
