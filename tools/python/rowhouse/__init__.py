"""Embedding tables for any model, a text tagger, and click models.

>>> import rowhouse as rh
>>> with rh.embedded() as db:
...     items = db.create_table("items", width=2, optimizer=rh.SGD(0.5))
...     items.push([7], [[1.0, -1.0]])
...     items.pull([7]).tolist()
[[-0.5, 0.5]]

`rowhouse.torch` has the modules for PyTorch. Names that start with `_` are private.
"""

from typing import TYPE_CHECKING

from . import _native
from ._arrays import hash_keys
from ._click_model import ClickModel
from ._database import Database, connect, embedded
from ._errors import DTypeError, Error, InputError, NotFoundError, TimeoutError
from ._spec import SGD, Adagrad, Adam, Ftrl, Momentum, RowwiseAdagrad
from ._table import Table
from ._tagger import Tagger
from ._train import train

__version__ = _native.call("RhVersion")[0].decode()

# TagSpaceClassifier is left out, so that `import *` needs no scikit-learn.
__all__ = [
    "SGD",
    "Adagrad",
    "Adam",
    "ClickModel",
    "DTypeError",
    "Database",
    "Error",
    "Ftrl",
    "InputError",
    "Momentum",
    "NotFoundError",
    "RowwiseAdagrad",
    "Table",
    "Tagger",
    "TimeoutError",
    "connect",
    "embedded",
    "hash_keys",
    "train",
]

if TYPE_CHECKING:
    from ._classifier import TagSpaceClassifier as TagSpaceClassifier
else:

    def __getattr__(name: str) -> object:
        if name != "TagSpaceClassifier":
            raise AttributeError(f"module 'rowhouse' has no attribute {name!r}")
        from ._errors import import_extra

        import_extra("sklearn", "sklearn")
        from ._classifier import TagSpaceClassifier

        return TagSpaceClassifier
