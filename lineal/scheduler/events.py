"""Everything that can happen to the scheduler."""

from collections.abc import Sequence
from typing import NamedTuple

from lineal.closures import Frozen
from lineal.rdd.base import BaseRDD
from lineal.scheduler.tasks import Outcome, Reading, Stored


class JobSubmitted(NamedTuple):
    job: int
    rdd: BaseRDD
    partitions: Sequence[int]
    site: str
    environment: Frozen
    properties: dict[str, str]
    # The `epoch` of an earlier job whose results the user holds, and which these must fit.
    since: int | None = None


class JobCancelled(NamedTuple):
    job: int
    reason: str


class DatasetReleased(NamedTuple):
    """A shuffle, cached RDD or broadcast is no longer wanted."""

    dataset: str
    keep_files: bool = False  # and drop only what workers have loaded


class OutputsDropped(NamedTuple):
    """The files of a shuffle are to be freed, though a later job may need them again."""

    dataset: str


class ResultBlock(NamedTuple):
    attempt: int
    data: bytes


class TaskEnded(NamedTuple):
    attempt: int
    outcome: Outcome
    cached: Sequence[Stored] = ()
    spilled_bytes: int = 0
    read_records: int = 0  # from shuffles
    read_bytes: int = 0
    readings: Sequence[Reading] = ()


class WorkerAdded(NamedTuple):
    worker: int
    host: str
    pid: int = 0


class WorkerLost(NamedTuple):
    """A process ended. What it had stored is still on its host."""

    worker: int
    reason: str


class HostLost(NamedTuple):
    """A machine went, with its workers and all that was stored on it."""

    host: str
    reason: str


class Tick(NamedTuple):
    """What time it is. Only an executor of several machines says, and only while jobs run."""

    seconds: float


Event = (
    JobSubmitted
    | JobCancelled
    | DatasetReleased
    | OutputsDropped
    | ResultBlock
    | TaskEnded
    | WorkerAdded
    | WorkerLost
    | HostLost
    | Tick
)
