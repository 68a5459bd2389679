"""What passes over lines, besides the scheduler's own orders."""

import enum
from typing import Any, NamedTuple

from lineal.executor.cluster.build import Build
from lineal.executor.messages import WorkerSettings
from lineal.io.visibility import Look


class Program(NamedTuple):
    """What the hub and each machine know of the context that they work for."""

    id: str
    build: Build
    worker: WorkerSettings  # a machine fills in its own scratch directory, size and name
    variables: dict[str, str]
    fork: bool
    local_directory: str | None
    timeout: float
    bytes_in_flight: int
    libraries: list[str]  # of the driver's interpreter, in place of which workers use their own


# From the driver


class To(NamedTuple):
    host: str | None  # or all
    message: Any


class Drop(NamedTuple):
    host: str
    reason: str


class Busy(NamedTuple):
    value: bool


class Chunk(NamedTuple):
    parcel: str
    offset: int
    data: bytes | None  # if the driver no longer has it


class Taken(NamedTuple):
    """The driver has this many more bytes of a machine's reports."""

    size: int


class Probe(NamedTuple):
    number: int
    paths: list[str]


class Bye(NamedTuple):
    """Clean up, and then close the line."""


# From the hub


class From(NamedTuple):
    host: str
    message: Any


class Left(NamedTuple):
    """To the driver and to every other machine."""

    host: str
    reason: str


class Refused(NamedTuple):
    """Also from a machine whose workers cannot start."""

    reason: str


class Warned(NamedTuple):
    text: str


class Wanted(NamedTuple):
    parcel: str
    offset: int


class Assembled(NamedTuple):
    """Each worker that was there at the start has joined or been refused."""


# From a machine


class Joined(NamedTuple):
    cores: int
    memory: int
    scratch: str


class Report(NamedTuple):
    events: bytes  # which only the driver unpickles


class Holding(enum.IntEnum):
    NOTHING = 0
    RECOMPUTABLE = 1
    IRREPLACEABLE = 2


class Unreachable(NamedTuple):
    host: str
    reason: str


class Probed(NamedTuple):
    number: int
    looks: list[Look]


def address_of(host: str) -> str:
    """A host is one stay of a Dask worker: its address, `#`, and a number."""
    return host.rpartition("#")[0]


def plugin_name(program: str, host: str) -> str:
    return f"{program}-{host.rpartition('#')[2]}"
