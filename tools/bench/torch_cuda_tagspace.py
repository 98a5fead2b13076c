"""The TagSpace benchmark's network in PyTorch, with its data and every operation on the GPU."""

import time
from collections.abc import Callable
from typing import NamedTuple

import torch  # type: ignore[import-not-found]
from torch.nn import functional  # type: ignore[import-not-found]
from torch_tagspace import LEARNING_RATE, NEGATIVES, WINDOW, Row

Weights = dict[str, torch.Tensor]


class Batch(NamedTuple):
    words: torch.Tensor  # [text, position], padded with -1
    tags: torch.Tensor  # [text, 1]


def to_gpu(rows: list[Row]) -> Batch:
    """Widths are multiples of 8, so that a few CUDA graphs serve all batches."""
    width = (max(len(row.words) for row in rows) + 7) // 8 * 8
    words = [row.words + [-1] * (width - len(row.words)) for row in rows]
    tags = [[row.tag] for row in rows]
    return Batch(torch.tensor(words, device="cuda"), torch.tensor(tags, device="cuda"))


def loss(weights: Weights, batch: Batch, negatives: torch.Tensor, margin: float) -> torch.Tensor:
    """`negatives` holds, for each text, offsets from its own tag."""
    present = (batch.words >= 0)[..., None]
    embedded = functional.embedding(batch.words.clamp(min=0), weights["text_emb"]) * present
    padded = functional.pad(embedded, (0, 0, WINDOW // 2, (WINDOW - 1) // 2))
    convolved = padded.unfold(1, WINDOW, 1).transpose(2, 3).flatten(2) @ weights["conv_w"]
    pooled = convolved.masked_fill_(~present, float("-inf")).max(1).values
    encoded = torch.addmm(weights["fc_b"], torch.tanh(pooled + weights["conv_b"]), weights["fc_w"])
    cosines = functional.normalize(encoded) @ functional.normalize(weights["tag_emb"]).T
    others = cosines.gather(1, (batch.tags + negatives) % len(weights["tag_emb"]))
    return functional.relu(margin - cosines.gather(1, batch.tags) + others).max(1).values.mean()


def step(weights: Weights, batch: Batch, margin: float) -> None:
    """One step of SGD. Nothing in it waits for the GPU."""
    shape = (len(batch.tags), NEGATIVES)
    negatives = torch.randint(1, len(weights["tag_emb"]), shape, device="cuda")
    tables = list(weights.values())
    gradients = torch.autograd.grad(loss(weights, batch, negatives, margin), tables)
    with torch.no_grad():
        torch._foreach_add_(tables, gradients, alpha=-LEARNING_RATE)


def graphed(eager: Callable[[Batch], None], batches: list[Batch]) -> Callable[[Batch], None]:
    """The same step, replayed from a CUDA graph for each shape among the batches."""
    graphs = {}
    for sample in {batch.words.shape: batch for batch in batches}.values():
        fixed = Batch(sample.words.clone(), sample.tags.clone())
        eager(fixed)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            eager(fixed)
        graphs[sample.words.shape] = graph, fixed

    def replay(batch: Batch) -> None:
        graph, fixed = graphs[batch.words.shape]
        fixed.words.copy_(batch.words)
        fixed.tags.copy_(batch.tags)
        graph.replay()

    return replay


def rate(run: Callable[[Batch], None], batches: list[Batch]) -> float:
    """Examples in a second, after a warm-up."""
    for batch in batches[:50]:
        run(batch)
    torch.cuda.synchronize()
    start = time.perf_counter()
    for batch in batches:
        run(batch)
    torch.cuda.synchronize()
    return sum(len(batch.tags) for batch in batches) / (time.perf_counter() - start)
