"""The machine's own file systems."""

import os
import stat
import sys
from contextlib import suppress
from typing import BinaryIO

from lineal.io.paths import join
from lineal.io.stores.base import FileInfo, Store


class LocalStore(Store):
    def stat(self, path: str) -> FileInfo | None:
        try:
            return _describe(path, os.stat(path))
        except (FileNotFoundError, NotADirectoryError):
            return None

    def children(self, directory: str) -> list[FileInfo]:
        found = (self.stat(join(directory, name)) for name in _names(directory))
        return [info for info in found if info is not None]

    def contents(self, directory: str) -> list[FileInfo]:
        paths = (join(directory, name) for name in _names(directory))
        return [_describe(path, os.lstat(path)) for path in paths]

    def open(self, path: str) -> tuple[BinaryIO, FileInfo]:
        stream = open(path, "rb")  # noqa: SIM115
        return stream, _describe(path, os.fstat(stream.fileno()))

    def create(self, path: str) -> BinaryIO:
        return open(path, "wb")

    def move(self, source: str, target: str) -> None:
        os.rename(source, target)

    def make_dirs(self, directory: str) -> None:
        # Jobs that end meanwhile remove a parent whenever they find it empty.
        for _ in range(100):
            with suppress(FileNotFoundError):
                return os.makedirs(directory, exist_ok=True)
        os.makedirs(directory, exist_ok=True)

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(path)

    def delete_tree(self, directory: str) -> None:
        import shutil

        # Renamed first, so that a cancelled task cannot add a file behind the deletion.
        doomed = f"{directory}.deleted"
        shutil.rmtree(doomed, ignore_errors=True)  # left by a killed deletion
        with suppress(FileNotFoundError, NotADirectoryError):
            os.rename(directory, doomed)
            shutil.rmtree(doomed)

    def delete_if_empty(self, directory: str) -> None:
        with suppress(OSError):
            os.rmdir(directory)


def exchange(first: str, second: str) -> bool:
    """Swap two paths in one step. False if the system or the file system cannot."""
    if sys.platform != "linux":
        return False
    import ctypes

    at_cwd, rename_exchange = -100, 2
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    if rename is None:
        return False
    return not rename(at_cwd, os.fsencode(first), at_cwd, os.fsencode(second), rename_exchange)


def _names(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except (FileNotFoundError, NotADirectoryError):
        return []


def _describe(path: str, status: os.stat_result) -> FileInfo:
    is_dir = stat.S_ISDIR(status.st_mode)
    return FileInfo(path, status.st_size, status.st_mtime_ns, status.st_ino, is_dir)
