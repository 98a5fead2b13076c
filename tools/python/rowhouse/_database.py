"""Named tables, on servers or in this process."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from . import _native
from ._client import Client
from ._errors import DTypeError, InputError
from ._spec import SGD, Optimizer, settings_of
from ._table import Table

_DEFAULT_OPTIMIZER = SGD()


def _checked_name(name: str) -> str:
    if not isinstance(name, str):
        raise DTypeError(f"a name must be a str, not {name!r:.40}")
    return name


def _folder(path: str | os.PathLike[str] | None, what: str) -> str:
    """Absolute, as the program may change its working folder later."""
    if path == "":
        raise InputError(f"{what} is empty; give a folder, or None")
    return "" if path is None else str(Path(path).absolute())


class Database:
    """Tables by name, from `connect` or `embedded`. Threads may share it, and take turns."""

    def __init__(self, client: Client) -> None:
        self._client = client

    def __enter__(self) -> "Database":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """An embedded database takes its last snapshot. If that fails, it raises and stays open."""
        self._client.close()

    def create_table(
        self, name: str, width: int = 1, optimizer: Optimizer = _DEFAULT_OPTIMIZER, **fields: object
    ) -> Table:
        """Makes a table, or opens it if it exists with the same fields.

        Rows start uniform in `mean` ± `spread`, both 0 by default, as a function of `seed` and the
        key. `precision` is "fp32", "fp16" or "bf16". `admit_after`, `max_age`, `memory_budget` and
        `evict_when_full` choose the rows to keep. `kind="dense"` makes a matrix of `rows` rows.
        """
        spec = settings_of(_checked_name(name), optimizer, {"width": width} | fields)
        return Table(self, self._client.table("create", spec=spec))

    def __getitem__(self, name: str) -> Table:
        """Opens a table. Raises KeyError if there is none."""
        return Table(self, self._client.table("open", name=_checked_name(name)))

    def __contains__(self, name: object) -> bool:
        return name in self.tables()

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables())

    def tables(self) -> list[str]:
        """The names, in order."""
        return list(self._client.manage("tables"))

    def drop_table(self, name: str) -> None:
        """Removes a table for all clients."""
        self._client.manage("drop", name=_checked_name(name))

    def checkpoint(self, name: str, extra: bytes = b"") -> None:
        """Saves all tables as of one point, with up to 256 MiB of the caller's own."""
        if not isinstance(extra, bytes | bytearray | memoryview):
            raise DTypeError(f"extra must be bytes, not {type(extra).__name__}")
        self._client.manage("checkpoint", bytes(extra), name=_checked_name(name))

    def restore(self, name: str) -> bytes:
        """Replaces all tables by a checkpoint's, for all clients. Returns its `extra`."""
        self._client.forget_prefetched()
        request = _native.to_json({"verb": "restore", "name": _checked_name(name)})
        return self._client.call("RhManage", request, b"")[0]

    def checkpoints(self) -> list[str]:
        """The names, oldest first."""
        return list(self._client.manage("checkpoints"))

    def delete_checkpoint(self, name: str) -> None:
        """Removes it from all servers."""
        self._client.manage("delete_checkpoint", name=_checked_name(name))


def embedded(
    snapshot_dir: str | os.PathLike[str] | None = None,
    *,
    snapshot_secs: float = 60,
    snapshot_keep: int = 3,
    threads: int = 1,
    read_only: bool = False,
    disk_dir: str | os.PathLike[str] | None = None,
    cache_gb: float | None = None,
    durable: bool = False,
    fsync: bool = False,
) -> Database:
    """Tables in this process. With `snapshot_dir` they outlast it, and can have checkpoints.

    With `disk_dir` they may be larger than memory, of which they then take `cache_gb`, or 1 GB.
    With `durable` a call that has returned outlasts a kill, and with `fsync` too a power cut.
    """
    if cache_gb is not None and not (disk_dir is not None and 1e-6 <= cache_gb <= 1e6):
        raise InputError("cache_gb needs a disk_dir, and must be from 1e-6 to 1e6")
    if not 0 < snapshot_secs <= 1e6:
        raise InputError("snapshot_secs must be above 0, and at most 1e6")
    options = {
        "snapshot_dir": _folder(snapshot_dir, "snapshot_dir"),
        "snapshot_secs": float(snapshot_secs),
        "snapshot_keep": int(snapshot_keep),
        "threads": int(threads),
        "read_only": bool(read_only),
        "disk_dir": _folder(disk_dir, "disk_dir"),
        "cache_gb": 1.0 if cache_gb is None else float(cache_gb),
        "durable": bool(durable),
        "fsync": bool(fsync),
    }
    return Database(Client(options))


def connect(
    endpoints: str | Sequence[str],
    key_dir: str | os.PathLike[str] | None = None,
    read_only: bool = False,
    *,
    timeout: float = 30,
    wire_precision: str = "fp32",
    shared_memory: bool = True,
) -> Database:
    """Tables on the servers of `rowhouse serve`: each one's host:port, in their order.

    A server that is silent for `timeout` seconds counts as dead, and every later call raises.
    """
    if timeout is None or not 0.1 <= timeout <= 1e6:
        raise InputError("timeout must be from 0.1 to 1e6 seconds")
    if wire_precision not in ("fp32", "fp16", "bf16"):
        raise InputError(f"wire_precision is {wire_precision!r}; give 'fp32', 'fp16' or 'bf16'")
    options = {
        "endpoints": endpoints if isinstance(endpoints, str) else ",".join(endpoints),
        "key_dir": _folder(key_dir, "key_dir"),
        "read_only": bool(read_only),
        "timeout": float(timeout),
        "wire_precision": wire_precision,
        "shared_memory": bool(shared_memory),
    }
    return Database(Client(options))
