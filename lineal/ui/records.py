"""What the model is built from, and what the event log holds. docs/ui.md describes each field.

Every release must read every older log. So a record or a field is never renamed, removed or given
another meaning; a new field goes last and has a default. Times are microseconds since `start`.
"""

from collections.abc import Sequence
from typing import NamedTuple

VERSION = 1

RUNNING, SUCCEEDED, FAILED, CANCELLED = "running", "succeeded", "failed", "cancelled"
OUTCOMES = (SUCCEEDED, FAILED, CANCELLED)


class Start(NamedTuple):
    version: int
    release: str
    name: str
    id: str
    epoch_ms: int
    settings: Sequence[tuple[str, str]]


class End(NamedTuple):
    time: int


class Code(NamedTuple):
    site: str
    line: str


class JobStart(NamedTuple):
    time: int
    job: int
    site: str
    description: str
    group: str


class JobEnd(NamedTuple):
    time: int
    job: int
    status: str
    error: str


class Rdd(NamedTuple):
    id: int
    site: str
    name: str
    cache: str  # "", "writes" or "reads"
    parents: Sequence[int]  # within its stage


class Shuffle(NamedTuple):
    name: str
    site: str
    maps: int
    reader: int  # an RDD


class StageStart(NamedTuple):
    time: int
    stage: int
    attempt: int
    job: int
    site: str
    partitions: int
    tasks: int
    cores: int
    writes: str
    parents: Sequence[int]
    rdds: Sequence[Rdd]  # the last to be computed comes first
    reads: Sequence[Shuffle]
    truncated: bool
    queries: Sequence[int]


class StageEnd(NamedTuple):
    time: int
    stage: int
    status: str


class Tasks(NamedTuple):
    """Attempts that have ended, as columns."""

    stage: int
    attempt: Sequence[int]
    partition: Sequence[int]
    worker: Sequence[int]
    start: Sequence[int]
    duration: Sequence[int]
    outcome: Sequence[int]  # a place in OUTCOMES
    read_records: Sequence[int]
    read_bytes: Sequence[int]
    written_records: Sequence[int]
    written_bytes: Sequence[int]
    spilled_bytes: Sequence[int]


class TaskError(NamedTuple):
    stage: int
    attempt: int
    partition: int
    worker: int
    text: str


class Launch(NamedTuple):
    stage: int
    attempt: int
    partition: int
    worker: int
    start: int


class Running(NamedTuple):
    time: int
    tasks: Sequence[Launch]


class WorkerStart(NamedTuple):
    time: int
    worker: int
    host: str
    pid: int


class WorkerEnd(NamedTuple):
    time: int
    worker: int
    reason: str


class Usage(NamedTuple):
    time: int
    worker: int
    cpu: int  # percent of one core
    memory: int


class Cache(NamedTuple):
    dataset: str
    site: str
    name: str
    level: str
    partitions: int
    cached: int  # none once it is dropped
    bytes: int


class Operator(NamedTuple):
    name: str
    detail: str
    inputs: Sequence[int]


class Query(NamedTuple):
    time: int
    query: int
    site: str
    operators: Sequence[Operator]


class Reading(NamedTuple):
    query: int
    rdd: int
    partition: int
    rows: Sequence[tuple[int, int]]
    times: Sequence[tuple[Sequence[int], int]]


Record = (
    Start
    | End
    | Code
    | JobStart
    | JobEnd
    | StageStart
    | StageEnd
    | Tasks
    | TaskError
    | Running
    | WorkerStart
    | WorkerEnd
    | Usage
    | Cache
    | Query
    | Reading
)
