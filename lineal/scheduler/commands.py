"""Everything that the scheduler can ask for, and the notices that it gives to onlookers."""

import enum
from collections.abc import Callable
from typing import NamedTuple

from lineal.errors import LinealError
from lineal.rdd.base import BaseRDD
from lineal.scheduler.events import TaskEnded, WorkerAdded, WorkerLost
from lineal.scheduler.tasks import Raised, Task, Updates
from lineal.shuffle.storage import Location


class Launch(NamedTuple):
    worker: int
    task: Task
    frozen: dict[int, bytes]
    job: int
    site: str


class Cancel(NamedTuple):
    """The executor answers with a `TaskEnded` or a `WorkerLost`."""

    worker: int
    attempt: int


class Discard(NamedTuple):
    location: Location


class Free(NamedTuple):
    dataset: str
    keep_files: bool = False


class Demand(NamedTuple):
    """The answer to a `Tick`, for an executor that can grow and shrink."""

    jobs: int
    waiting: dict[str, int]  # for each site, the tasks that lack nothing but a worker


class Failure(NamedTuple):
    error: type[LinealError]
    message: str
    raised: Raised | None = None


class FinishJob(NamedTuple):
    job: int
    results: dict[int, list[bytes]]  # by partition; after a failure, those that had finished
    updates: list[Updates]
    epoch: int
    failure: Failure | None


class Status(enum.Enum):
    RUNNING = enum.auto()
    SUCCEEDED = enum.auto()
    FAILED = enum.auto()
    CANCELLED = enum.auto()


class JobNotice(NamedTuple):
    job: int
    status: Status
    site: str
    properties: dict[str, str]
    failure: Failure | None = None


class StageNotice(NamedTuple):
    stage: int
    status: Status
    site: str
    job: int
    attempt: int
    tasks: int


class TaskNotice(NamedTuple):
    attempt: int
    status: Status
    stage: int
    partition: int
    worker: int
    ending: TaskEnded | WorkerLost | None = None

    @property
    def spilled_bytes(self) -> int:
        return self.ending.spilled_bytes if isinstance(self.ending, TaskEnded) else 0


# The rest are given only once `DAGScheduler.watch` has been called. Whoever keeps one that has an
# RDD keeps that RDD's files too.


class PlanNotice(NamedTuple):
    """What a stage is about to compute. It follows each `StageNotice` of a start."""

    stage: int
    rdd: BaseRDD
    tasks: int  # that are left to run
    cores: int  # that one of them can use
    writes: str  # a shuffle, or nothing
    parents: list[int]
    is_cached: Callable[[BaseRDD], bool]  # in full, at this moment


class CacheNotice(NamedTuple):
    dataset: str
    rdd: BaseRDD | None
    partitions: int
    size: int


class WorkerNotice(NamedTuple):
    change: WorkerAdded | WorkerLost


Notice = JobNotice | StageNotice | TaskNotice | PlanNotice | CacheNotice | WorkerNotice
Order = Launch | Cancel | Discard | Free | Demand  # for the executor
Command = Order | FinishJob | Notice
