"""What passes between the pool and a worker, besides the scheduler's own events."""

from collections.abc import Callable
from typing import NamedTuple

from lineal.shuffle.storage import Storage

HOST = "localhost"


class WorkerSettings(NamedTuple):
    scratch: str
    workers: int
    memory: int | None
    spill_after: int | None
    host: str = HOST
    storage: Callable[[str, str], Storage] = Storage  # given the host and the scratch directory


class Hello(NamedTuple):
    pid: int


class Run(NamedTuple):
    attempt: int
    task: bytes
    # None for those that the worker's last task also needed, which it has kept.
    frozen: dict[int, bytes | None]


class Forget(NamedTuple):
    """Drop what is held in memory for the files at or under these paths."""

    paths: list[str]


class Wrote(NamedTuple):
    stream: str
    text: str
