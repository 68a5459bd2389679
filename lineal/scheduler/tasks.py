"""What a worker is asked to do, and what it answers."""

from __future__ import annotations

from typing import Any, NamedTuple

from lineal.shuffle.storage import Location

# What a task added to each accumulator, pickled; empty if nothing.
Updates = bytes


class Compute(NamedTuple):
    function: int  # the key of a frozen value, as are the other ints named for one
    partition: int
    description: Any
    inputs: list[int]  # positions of earlier instructions


class ReadShuffle(NamedTuple):
    outputs: int
    partition: int
    reducers: int


class ReadCache(NamedTuple):
    location: Location


class WriteCache(NamedTuple):
    dataset: str
    partition: int
    input: int
    in_memory: bool


Instruction = Compute | ReadShuffle | ReadCache | WriteCache


class Header(NamedTuple):
    attempt: int  # unique in a context
    stage: int
    partition: int
    earlier_attempts: int
    cores: int
    environment: int


class ShuffleMapTask(NamedTuple):
    """Compute a partition, whose records the last instruction gives, into a map output."""

    header: Header
    instructions: list[Instruction]
    dataset: str
    writer: int


class ResultTask(NamedTuple):
    """Compute a partition and send its records to the driver."""

    header: Header
    instructions: list[Instruction]


Task = ShuffleMapTask | ResultTask


class Environment(NamedTuple):
    """What workers copy from the driver for each job."""

    path: list[str]
    directory: str
    properties: dict[str, str]
    added_files: tuple[str, ...]
    as_pyspark: bool


class Stored(NamedTuple):
    """A map output or a cached partition, and what computing it added to accumulators."""

    location: Location
    updates: Updates
    witness: bytes = b""


class Reading(NamedTuple):
    """What was measured of a query's operators while one partition of an RDD was computed."""

    query: int
    rdd: int
    partition: int
    rows: list[tuple[int, int]]  # an operator, and how many it gave
    seconds: list[tuple[list[int], float]]  # operators that ran as one, and for how long


class Frame(NamedTuple):
    file: str
    line: int
    function: str


class Raised(NamedTuple):
    """An exception in a task, as text that always arrives and a pickle that may not load."""

    summary: str
    frames: list[Frame]
    site: str  # of the operation that was running, if known
    pickled: bytes
    earlier: Raised | None = None  # the exception that led to this one


class Succeeded(NamedTuple):
    output: Stored | None = None
    last_block: bytes = b""
    updates: Updates = b""


class Failed(NamedTuple):
    raised: Raised


class FetchFailed(NamedTuple):
    lost: list[Location]
    reason: str


class Killed(NamedTuple):
    """The task was stopped on request, and its worker lives on."""


Outcome = Succeeded | Failed | FetchFailed | Killed
