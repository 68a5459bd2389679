"""The interface that every disk and server stands behind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import BinaryIO, NamedTuple, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class FileInfo(NamedTuple):
    """A file or directory as it was when listed."""

    path: str
    size: int = 0
    modified_ns: int = 0
    # An inode or file id. Zero where files cannot change in place, as on object stores.
    identity: int = 0
    is_dir: bool = False


class Store(ABC):
    """Files under paths in the form of `lineal.io.paths`. Every failure is an `OSError`."""

    # How many requests are worth having in flight at once.
    concurrency = 1

    @abstractmethod
    def stat(self, path: str) -> FileInfo | None:
        """What is at a path, if anything."""

    @abstractmethod
    def children(self, directory: str) -> list[FileInfo]:
        """The entries of a directory in any order; none if it is missing."""

    @abstractmethod
    def open(self, path: str) -> tuple[BinaryIO, FileInfo]:
        """A seekable stream whose reads are short only at its end, and the version it reads."""

    @abstractmethod
    def create(self, path: str) -> BinaryIO:
        """A stream to a new or emptied file, in a directory that exists."""

    @abstractmethod
    def move(self, source: str, target: str) -> None:
        """Give a file a free name, under which it appears whole or not at all."""

    @abstractmethod
    def make_dirs(self, directory: str) -> None:
        """Make sure that files can be created in a directory."""

    @abstractmethod
    def delete(self, path: str) -> None:
        """Remove a file, if it exists."""

    @abstractmethod
    def delete_tree(self, directory: str) -> None:
        """Remove a directory and all in it, if it exists."""

    def delete_if_empty(self, directory: str) -> None:
        if not self.children(directory):
            self.delete_tree(directory)

    def contents(self, directory: str) -> list[FileInfo]:
        """The entries that deleting a directory would reach: a link is a file here."""
        return self.children(directory)

    def map(self, request: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Make a request for each item, as many at a time as suit this store."""
        if self.concurrency == 1 or len(items) < 2:
            return [request(item) for item in items]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(self.concurrency) as pool:
            return list(pool.map(request, items))
