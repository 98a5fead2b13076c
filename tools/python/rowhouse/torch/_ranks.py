"""What the ranks of torch.distributed do together. Without it, this process is the only rank."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch.distributed as distributed

Result = TypeVar("Result")


def size() -> int:
    return (
        distributed.get_world_size()
        if distributed.is_available() and distributed.is_initialized()
        else 1
    )


def rank() -> int:
    return distributed.get_rank() if size() > 1 else 0


def gather(own: Result) -> list[Result]:
    """What each rank gives. It returns only once all have come."""
    everyones = [own] * size()
    if size() > 1:
        distributed.all_gather_object(everyones, own)
    return everyones


def once(action: Callable[[], Result]) -> Result:
    """Rank 0 does it, and every rank gets its result or its exception."""
    if size() == 1:
        return action()
    outcome: list[Any] = [None, None]
    if rank() == 0:
        try:
            outcome[0] = action()
        except Exception as error:
            outcome[1] = error
    distributed.broadcast_object_list(outcome)
    if outcome[1] is not None:
        raise outcome[1]
    result: Result = outcome[0]
    return result
