"""The library's client, made safe for threads, forks and Ctrl-C."""

import ctypes
import itertools
import json
import os
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from . import _native
from ._arrays import Bags
from ._errors import Error, NotFoundError, TimeoutError


class Group(NamedTuple):
    """Clients whose steps are applied once, as their mean."""

    name: str = ""
    size: int = 1
    member: int = 0


class TableRef:
    """A table, and its number in the library's client of the moment."""

    def __init__(self, description: Mapping[str, Any], generation: int) -> None:
        self.spec: dict[str, str] = description["spec"]
        self.state_width: int = description["state_width"]
        self.number: int = description["number"]
        self.generation = generation


Uses = Sequence[tuple[TableRef, Bags]]
_PATIENCE_AT_EXIT = 10


def _free(
    handle: ctypes.c_void_p, process: int, lock: "threading.RLock", _borrowed: object
) -> None:
    """The unfinished steps end first, so their arrays must last until here."""
    # At the exit, a daemon thread may be in a call, perhaps one that waits for good.
    if os.getpid() == process and lock.acquire(timeout=_PATIENCE_AT_EXIT):
        try:
            _native.call("RhFreeClient", handle)
        finally:
            lock.release()


class Client:
    def __init__(self, options: Mapping[str, object]) -> None:
        self.is_remote = "endpoints" in options
        self._options = _native.to_json(options)
        self._process = os.getpid()
        self._lock = threading.RLock()
        self._futures = itertools.count()
        self._generation = 0
        self._closed = False
        self._in_call = False
        # What rowhouse.torch keeps for all modules on this client.
        self.traffic: Any = None
        self._open()

    def _open(self) -> None:
        handle = ctypes.c_void_p()
        _native.call("RhOpenClient", self._options, ctypes.byref(handle))
        self._handle = handle
        # The arrays of each unfinished step.
        self._borrowed: dict[int, object] = {}
        self._generation += 1
        self._free = weakref.finalize(
            self, _free, handle, self._process, self._lock, self._borrowed
        )

    def __reduce__(self) -> NoReturn:
        raise Error(
            "a database or table cannot be pickled; call rowhouse.connect in the other process, "
            "or save a model with rowhouse.torch.checkpoint"
        )

    def turn(self) -> threading.RLock:
        """Hold it to keep other threads' calls out."""
        # Before the lock, which a thread that the fork left behind may hold.
        if os.getpid() != self._process:
            raise Error(
                "this database was opened before a fork, as a DataLoader's workers make; look rows "
                "up in the main process, or call rowhouse.connect in the worker"
            )
        return self._lock

    def _refuse_reentry(self) -> None:
        """Signal handlers run during a wait, on the thread that has the lock."""
        if self._in_call:
            raise Error(
                "a signal handler cannot use a database during another call; set a flag in the "
                "handler, and act on it in the main loop"
            )

    def forget_prefetched(self) -> None:
        """Before rows are changed by anything but an optimiser's step."""
        if self.traffic is not None:
            with self.turn():
                self.traffic.forget()

    def _enter(self) -> None:
        self._refuse_reentry()
        if self._closed or (not self._free.alive and not self.is_remote):
            raise Error("the database is closed; open it again with rowhouse.connect or embedded")
        if not self._free.alive:
            self._open()

    def _number(self, table: TableRef) -> int:
        if table.generation != self._generation:
            found = self.manage("open", name=table.spec["name"])
            if found["spec"] != table.spec:
                raise NotFoundError(f"table {table.spec['name']!r} was replaced; open it again")
            table.number, table.generation = found["number"], self._generation
        return table.number

    def call(self, function: str, *arguments: object) -> list[bytes]:
        """A TableRef among the arguments goes as its number."""
        with self.turn():
            self._enter()
            values = [self._number(one) if isinstance(one, TableRef) else one for one in arguments]
            try:
                self._in_call = True
                status = _native.start(function, self._handle, *values)
            finally:
                self._in_call = False
            # A cancelled wait ends the session with the servers. The next call begins another.
            if status == _native.INTERRUPTED and self.is_remote:
                self._free()
            try:
                return _native.finish(status)
            except TimeoutError as error:
                raise TimeoutError(f"{error}; once all are running, connect again") from None

    def manage(self, verb: str, attachment: bytes = b"", **request: object) -> Any:
        return json.loads(
            self.call("RhManage", _native.to_json({"verb": verb} | request), attachment)[-1]
        )

    def manage_table(self, table: TableRef, verb: str, value: object = None) -> Any:
        with self.turn():
            self._enter()
            return self.manage(verb, table=self._number(table), value=value)

    def table(self, verb: str, **request: object) -> TableRef:
        with self.turn():
            return TableRef(self.manage(verb, b"", **request), self._generation)

    def _borrow(self, uses: Uses) -> _native.Borrowed:
        structures: Any = (_native.BorrowedBags * len(uses))()
        for place, (table, bags) in enumerate(uses):
            keys, values, offsets, weights = map(_native.Borrowed, bags[:4])
            structures[place] = self._number(table), keys, offsets, weights, bags.means, values
        borrowed = _native.Borrowed(np.frombuffer(structures, np.uint8) if uses else None)
        borrowed.size = len(uses)
        return borrowed

    def start_step(self, pushes: Uses, pulls: Uses, group: Group | None = None) -> int:
        """Returns the number to wait for."""
        name, size, member = group or Group()
        with self.turn():
            self._enter()
            future = next(self._futures)
            # First, so that no interrupt can come between starting the step and keeping its arrays.
            self._borrowed[future] = pushes, pulls
            try:
                uses = self._borrow(pushes), self._borrow(pulls)
                self.call("RhStartStep", future, *uses, name.encode(), size, member)
            except Error:
                del self._borrowed[future]
                raise
            return future

    def wait(self, future: int) -> None:
        with self.turn():
            self._enter()
            if future not in self._borrowed:
                raise Error("a step was cut short by an interrupt; run it again")
            # After any other exception, such as an early Ctrl-C, the step may still be under way.
            try:
                self.call("RhWait", future)
            except Error:
                del self._borrowed[future]
                raise
            del self._borrowed[future]

    def close(self) -> None:
        if os.getpid() != self._process:
            return
        with self._lock:
            self._refuse_reentry()
            if self._free.alive and not self.is_remote:
                self.manage("close")  # If the last snapshot fails, the tables stay.
            self._closed = True
            self._free()
