"""MNIST and Fashion-MNIST as tensors."""

import functools

import torch
from torch import Tensor

from pbutils.data import load

Examples = tuple[Tensor, Tensor]


@functools.lru_cache(1)
def train_and_test(name: str) -> tuple[Examples, Examples]:
    """Return the 60,000 and the 10,000 images, of shape (1, 28, 28) in [0, 1], with labels."""
    table, labels = load(name)
    X = (torch.tensor(table.to_numpy()) / 255).reshape(-1, 1, 28, 28).contiguous()
    y = torch.tensor(labels.to_numpy())
    return (X[:60_000], y[:60_000]), (X[60_000:], y[60_000:])
