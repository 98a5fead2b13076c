"""The exceptions. Each is also the built-in one that a caller would expect."""

import builtins
import importlib
from typing import Any


class Error(Exception):
    """Any failure of Rowhouse's."""


class InputError(Error, ValueError):
    """A wrong argument or file. Nothing has changed."""


class DTypeError(InputError, TypeError):
    """An argument of the wrong type, or an array of the wrong dtype."""


class NotFoundError(InputError, KeyError):
    """No table or checkpoint has that name."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put it in quotes.


class TimeoutError(Error, builtins.TimeoutError):
    """A server, or a member of a group, did not answer in time."""


def import_extra(module: str, extra: str) -> Any:
    """Imports an optional dependency, or says how to get it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(f"this needs {module}: pip install 'rowhouse[{extra}]'") from error
