"""PyTorch's embedding modules over Rowhouse's tables, whose ids have no bound.

bag = rowhouse.torch.EmbeddingBag(table, mode="sum")
sparse = rowhouse.torch.Optimizer(model)
loss.backward(); sparse.step(); sparse.zero_grad()
"""

from .._errors import import_extra

import_extra("torch", "torch")

from ._checkpoint import checkpoint, restore  # noqa: E402
from ._modules import Embedding, EmbeddingBag  # noqa: E402
from ._optimizer import Optimizer  # noqa: E402

__all__ = ["Embedding", "EmbeddingBag", "Optimizer", "checkpoint", "restore"]
