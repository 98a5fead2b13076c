#!/usr/bin/env python3
"""ResNet-18 for CIFAR-10 as a plain PyTorch loop, with channels last and no augmentation.

Prints the images a second of a pass over a file in CIFAR's binary format, after two untimed steps.
"""

import argparse
import time
from pathlib import Path

import torch  # type: ignore[import-not-found]
from torch import nn

BATCH = 64
PARAMETERS = 11_173_962


def normalised_convolution(inputs: int, filters: int, side: int, stride: int) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, filters, side, stride, side // 2, bias=False)
    return [convolution, nn.BatchNorm2d(filters)]


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        stride = filters // inputs
        self.branch = nn.Sequential(
            *normalised_convolution(inputs, filters, 3, stride),
            nn.ReLU(inplace=True),
            *normalised_convolution(filters, filters, 3, 1),
        )
        shortcut = normalised_convolution(inputs, filters, 1, stride) if stride > 1 else []
        self.shortcut = nn.Sequential(*shortcut)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.branch(x).add_(self.shortcut(x)).relu_()


def resnet18() -> nn.Module:
    widths = [64, 64, 64, 128, 128, 256, 256, 512, 512]
    return nn.Sequential(
        *normalised_convolution(3, 64, 3, 1),
        nn.ReLU(inplace=True),
        *map(Block, widths, widths[1:]),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(512, 10),
    )


def load(file: Path) -> tuple[torch.Tensor, torch.Tensor]:
    records = torch.frombuffer(bytearray(file.read_bytes()), dtype=torch.uint8).reshape(-1, 3073)
    mean = torch.tensor([0.4914, 0.4822, 0.4465]).reshape(3, 1, 1)
    deviation = torch.tensor([0.2023, 0.1994, 0.2010]).reshape(3, 1, 1)
    images = (records[:, 1:].reshape(-1, 3, 32, 32) / 255 - mean) / deviation
    return images.contiguous(memory_format=torch.channels_last), records[:, 0].long()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("threads", type=int)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    torch.manual_seed(1)
    images, labels = load(options.file)
    model = resnet18().to(memory_format=torch.channels_last)
    assert sum(table.numel() for table in model.parameters()) == PARAMETERS
    optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.9)

    def train(count: int) -> None:
        for x, y in zip(images[:count].split(BATCH), labels[:count].split(BATCH), strict=True):
            optimizer.zero_grad()
            nn.functional.cross_entropy(model(x), y).backward()
            optimizer.step()

    train(2 * BATCH)
    start = time.perf_counter()
    train(len(labels))
    print(len(labels) / (time.perf_counter() - start))


if __name__ == "__main__":
    main()
