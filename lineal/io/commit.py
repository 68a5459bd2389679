"""Output that is all or nothing.

Tasks write into a hidden staging directory, each attempt under names of its own. The driver then
publishes the files of the attempts that counted, in one step:

- A whole local directory is built beside the target, and renamed to it or exchanged with it.
- Otherwise the files are moved in under unique names, covered by a commit record (`commit_record`).

Old data is deleted only after that step. The next job to write the same target clears away what
a killed driver left.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from types import TracebackType
from typing import Self

from lineal.io.commit_record import SUCCESS, WORKSPACE, Record, read_records, void_files
from lineal.io.owners import machine
from lineal.io.paths import PathLike, absolute, join, name_of, parent_of, scheme_of
from lineal.io.staging import Part, Staging
from lineal.io.stores import Stores
from lineal.io.stores.local import exchange
from lineal.io.visibility import require_shared

MODES = ("error", "errorifexists", "append", "overwrite", "ignore")


class Output:
    """The driver's side of a write. Unless `wanted` is false: enter, run the job, `publish`.

    With `dynamic`, an overwrite replaces only the directories that get new files.
    """

    def __init__(
        self, stores: Stores, path: PathLike, mode: str = "error", dynamic: bool = False
    ) -> None:
        self._mode = mode.lower()
        if self._mode not in MODES:
            raise ValueError(f"unknown save mode {mode!r}; use one of {', '.join(MODES)}")
        target = absolute(path, stores.default)
        local = not scheme_of(target)
        # Through a link, the directory that it points to is replaced, not the link.
        self._target = absolute(os.path.realpath(target)) if local else target
        if self._mode == "overwrite" and parent_of(self._target) == self._target:
            raise ValueError(f"refusing to overwrite all of {self._target}; name a directory in it")
        self._store = stores.at(target)
        self._dynamic = dynamic and self._mode == "overwrite"
        self.id = _new_id()
        self._job = f"{self.id}_{machine()}_{os.getpid()}"
        self.wanted = self._may_write()
        self._swap = local and self._can_swap()
        self._inside = join(self._target, WORKSPACE)
        beside = join(parent_of(self._target), f".{name_of(self._target)[:60]}.lineal")
        self._workspaces = [beside, self._inside] if self._swap else [self._inside]
        self.staging = Staging(stores, join(self._workspaces[0], self._job))
        self._new = self._store.stat(self._target) is None

    def __enter__(self) -> Self:
        if not self._swap and (found := self._store.stat(self._target)) and not found.is_dir:
            raise NotADirectoryError(f"cannot write into {self._target}, which is a file")
        self._recover()
        self._store.make_dirs(self.staging.path)
        try:
            require_shared({self._target: self.staging.path})
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        # The outcome is decided and every leftover is hidden, so tidying must not change it.
        with suppress(OSError):
            for record in read_records(self._store, self._target):
                if record.job == self._job:
                    self._settle(record)
        with suppress(OSError):
            for workspace in self._workspaces:
                self._store.delete_tree(join(workspace, self._job))
                self._store.delete_if_empty(workspace)
            if error and self._new and not self._swap:
                self._store.delete_if_empty(self._target)

    def publish(self, parts: Iterable[Part]) -> None:
        """Make exactly these files the result of the job."""
        parts = list(parts)
        if not self._may_write():  # Another job got there first.
            return
        if self._swap:
            built = join(self.staging.path, "output")
            names = [part.name(self.id, unique=False) for part in parts]
            self._move(parts, built, names)
            self._store.create(join(built, SUCCESS)).close()
            if self._claim(built) or not self._may_write():
                return
            if self._mode == "overwrite" and not self._dynamic and exchange(built, self._target):
                return
            parts = [part._replace(staged=join(built, name)) for part, name in zip(parts, names)]
        self._publish_by_record(parts)

    def _claim(self, built: str) -> bool:
        """Rename a directory to the target, unless there is one by now."""
        try:
            if not os.path.lexists(self._target):
                self._store.move(built, self._target)
                return True
        except OSError:
            if not os.path.lexists(self._target):
                raise
        return False

    def _publish_by_record(self, parts: list[Part]) -> None:
        added = [part.name(self.id, unique=True) for part in parts]
        removed = []
        if self._mode == "overwrite":
            replaced = {part.directory for part in parts} if self._dynamic else {""}
            removed = [name for directory in sorted(replaced) for name in self._files(directory)]
        prepared = Record(self._job, False, added, [name for name in removed if name != SUCCESS])
        self._store.make_dirs(join(self._inside, self._job))
        draft = join(self._inside, f"{self._job}/record")
        with self._store.create(draft) as stream:
            stream.write(prepared.encode())
        self._store.move(draft, prepared.path(self._target))
        self._move(parts, self._target, added)
        committed = prepared._replace(committed=True)
        self._store.move(prepared.path(self._target), committed.path(self._target))

    def _move(self, parts: list[Part], root: str, names: list[str]) -> None:
        directories = {"", *(part.directory for part in parts)}
        self._store.map(self._store.make_dirs, [join(root, each) for each in directories])
        moves = [(part.staged, join(root, name)) for part, name in zip(parts, names)]
        self._store.map(lambda move: self._store.move(*move), moves)

    def _settle(self, record: Record) -> None:
        """Make the directory agree with a record, and drop the record."""
        store, void = self._store, [join(self._target, name) for name in record.void]
        store.map(store.delete, void)
        emptied = set()
        for path in void:
            while len(path := parent_of(path)) > len(self._target):
                emptied.add(path)
        for directory in sorted(emptied, reverse=True):
            store.delete_if_empty(directory)
        store.delete(record._replace(committed=False).path(self._target))
        if record.committed:
            store.create(join(self._target, SUCCESS)).close()
            store.delete(record.path(self._target))

    def _recover(self) -> None:
        for record in read_records(self._store, self._target):
            if record.committed or _is_dead(record.job):
                self._settle(record)
        for workspace in self._workspaces:
            for entry in self._store.children(workspace):
                if entry.is_dir and _is_dead(name_of(entry.path).partition(".")[0]):
                    self._store.delete_tree(entry.path)

    def _files(self, directory: str) -> list[str]:
        """All files under a directory of the target, relative to the target."""
        files, level = [], [join(self._target, directory)]
        while level:
            entries = [e for each in self._store.map(self._store.contents, level) for e in each]
            files += [e.path[len(self._target) :].lstrip("/") for e in entries if not e.is_dir]
            level = [e.path for e in entries if e.is_dir and name_of(e.path) != WORKSPACE]
        return files

    def _may_write(self) -> bool:
        if self._mode in ("append", "overwrite") or not self._exists():
            return True
        if self._mode == "ignore":
            return False
        raise FileExistsError(
            f"Output directory {self._target} already exists. "
            'Pass mode="overwrite" to replace it, or mode="append" to add to it'
        )

    def _exists(self) -> bool:
        """Whether the target holds more than the traces of jobs that have not committed."""
        if self._store.stat(self._target) is None:
            return False
        records = read_records(self._store, self._target)
        if self._store.stat(join(self._target, WORKSPACE)) is None:
            # Staging makes no directory on an object store, but may leave the marker of one.
            return not scheme_of(self._target) or self._holds_files()
        return any(record.committed for record in records) or self._holds_files()

    def _holds_files(self) -> bool:
        found = self._store.stat(self._target)
        if found and not found.is_dir:
            return True
        void = void_files(self._store, self._target)
        return any(join(self._target, name) not in void for name in self._files(""))

    def _can_swap(self) -> bool:
        """Whether a directory built beside the target could take its place."""
        if not os.path.lexists(self._target):
            return True
        return (
            self._mode == "overwrite"
            and not self._dynamic
            and not os.path.ismount(self._target)
            and os.access(parent_of(self._target), os.W_OK)
        )


def _new_id() -> str:
    """Random, and spelled like the UUID in the names of Spark's part files."""
    return "-".join(os.urandom(size).hex() for size in (4, 2, 2, 2, 6))


def _is_dead(job: str) -> bool:
    """Whether a job's driver has ended. That cannot be told of one on another machine."""
    import psutil

    where, _, pid = job.partition("_")[2].partition("_")
    return where == machine() and pid.isdigit() and not psutil.pid_exists(int(pid))
