"""The reduce side of a shuffle: one partition of every map output, in map order."""

import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lineal.pipeline.pairs import Batch
from lineal.shuffle.blocks import BlockFile

# Gives one partition's blocks of a file on some host, and raises OSError if it cannot.
Fetch = Callable[[str, BlockFile, int], Iterator[bytes]]


class Location(NamedTuple):
    """Where one stored partition is: a map output, or a cached partition."""

    dataset: str
    partition: int
    host: str
    file: BlockFile


class FetchError(BaseException):
    """Stored input is gone. Not an `Exception`, which the user's code around it might catch."""

    def __init__(self, lost: list[Location], reason: str) -> None:
        super().__init__(reason)
        self.lost = lost


def read(
    locations: Sequence[Location], partition: int, fetch: Fetch, errors: list[FetchError]
) -> Iterator[Batch]:
    """Batches from each location in turn, with one file open. A failure is noted in `errors`."""
    for position, location in enumerate(locations):
        blocks = fetch(location.host, location.file, partition)
        while True:
            try:
                block = next(blocks, None)
            except OSError as error:
                # Files are often lost together, and one report of all saves a round for each.
                rest = [x for x in locations[position + 1 :] if not _readable(x, partition, fetch)]
                reason = f"{location.file.path}: {error.strerror or error}"
                errors.append(FetchError([location, *rest], reason))
                raise errors[-1] from None
            if block is None:
                break
            yield pickle.loads(block)


def _readable(location: Location, partition: int, fetch: Fetch) -> bool:
    try:
        next(fetch(location.host, location.file, partition), None)
    except OSError:
        return False
    return True
