"""How a task reaches stored files: its own machine's, those of others, and the driver's."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from lineal.shuffle.blocks import BlockFile, read_blocks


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


class Fetcher:
    """Reads files of this machine."""

    def blocks(self, locations: Sequence[Location], partition: int) -> Iterator[bytes]:
        """One partition of each location in turn. Raises `FetchError`."""
        for position, location in enumerate(locations):
            try:
                yield from self._read(location, partition)
            except OSError as error:
                # Files are often lost together, and one report of all saves a round for each.
                rest = self._unreadable(locations[position + 1 :], partition)
                reason = f"{location.file.path}: {error.strerror or error}"
                raise FetchError([location, *rest], reason) from None

    def _read(self, location: Location, partition: int) -> Iterator[bytes]:
        return read_blocks(location.file, partition)

    def _unreadable(self, locations: Sequence[Location], partition: int) -> list[Location]:
        return [each for each in locations if not _readable(each.file, partition)]


class Storage:
    """On one machine, where the driver and all workers share a scratch directory."""

    # This process's. A worker replaces it as it starts.
    current: ClassVar["Storage"]

    def __init__(self, host: str, scratch: str) -> None:
        self.host, self.scratch = host, scratch

    def fetcher(self, expected: Iterable[tuple[Location, int]]) -> Fetcher:
        """For these partitions of stored files, in the order in which they are likely read."""
        return Fetcher()

    def copy_of(self, path: str) -> str:
        """Where this process can read what the driver has at a path in its scratch directory."""
        return path

    def import_path(self, of_driver: list[str]) -> list[str]:
        return of_driver

    def advice(self, error: BaseException) -> str | None:
        """What a task's error may have to do with where the task ran."""
        return None


def _readable(file: BlockFile, partition: int) -> bool:
    try:
        next(read_blocks(file, partition), None)
    except OSError:
        return False
    return True


Storage.current = Storage("", "")
