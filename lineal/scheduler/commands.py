"""Everything that the scheduler can ask for, and the notices that it gives to onlookers."""

import enum
from typing import NamedTuple

from lineal.errors import LinealError
from lineal.scheduler.tasks import Raised, Task, Updates
from lineal.shuffle.reader import Location


class Launch(NamedTuple):
    worker: int
    task: Task
    frozen: dict[int, bytes]
    job: int


class Cancel(NamedTuple):
    """The executor answers with a `TaskEnded` or a `WorkerLost`."""

    worker: int
    attempt: int


class Discard(NamedTuple):
    location: Location


class Free(NamedTuple):
    dataset: str
    keep_files: bool = False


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
    spilled_bytes: int = 0


Notice = JobNotice | StageNotice | TaskNotice
Command = Launch | Cancel | Discard | Free | FinishJob | Notice
