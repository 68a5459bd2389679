"""From the paths and globs of a program to the files that they mean, in order of name."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from lineal.io.commit_record import SUCCESS, WORKSPACE, void_files
from lineal.io.errors import FileChangedError
from lineal.io.paths import (
    compile_glob,
    expand_braces,
    is_glob,
    is_hidden,
    join,
    name_of,
    parent_of,
)
from lineal.io.stores import FileInfo, Store, Stores
from lineal.io.visibility import require_shared

_ATTEMPTS = 10
_MAX_DEPTH = 100
_SAMPLES = 16


class Descend(Enum):
    """Which subdirectories a listing enters. Any other that holds data is an error."""

    NEVER = "never"
    PARTITIONS = "partitions"
    ALWAYS = "always"


class Listed(NamedTuple):
    file: FileInfo
    # The directory that the program named or a glob matched; for a file, the one that holds it.
    root: str


def list_files(
    stores: Stores,
    paths: Sequence[str],
    descend: Descend = Descend.NEVER,
    name_glob: str | None = None,
) -> list[Listed]:
    """The data files under absolute paths, as of a moment between commits.

    `name_glob` keeps the files whose name it matches.
    """
    for _ in range(_ATTEMPTS):
        walk = _Walk(stores, descend)
        found = [listed for path in paths for listed in walk.files(path)]
        void = walk.void_files()
        if walk.undisturbed():
            break
    else:
        raise FileChangedError(f"{', '.join(paths)} kept being rewritten while it was listed")
    found = [listed for listed in found if listed.file.path not in void]
    walk.check(found)
    require_shared({x.file.path: x.file.path for x in found[:: len(found) // _SAMPLES + 1]})
    if name_glob is None:
        return found
    matches = compile_glob(name_glob).fullmatch
    return [listed for listed in found if matches(name_of(listed.file.path))]


class _Walk:
    """One pass over the paths. It notes the tables it meets, so that their records can be read."""

    def __init__(self, stores: Stores, descend: Descend) -> None:
        self._stores, self._descend = stores, descend
        self._marks: dict[str, object] = {}
        self._tables: set[str] = set()
        self._unfinished: list[str] = []
        self._strays: set[str] = set()

    def files(self, pattern: str) -> list[Listed]:
        store = self._stores.at(pattern)
        matches = self._match(store, pattern)
        if not matches:
            verb = "matches no file" if is_glob(pattern) else "does not exist"
            raise FileNotFoundError(f"Input path {verb}: {pattern}")
        found = [Listed(info, parent_of(info.path)) for info in matches if not info.is_dir]
        for directory in {listed.root for listed in found}:
            self._tables.update(_tables_above(directory))
        level = [(info.path, info.path) for info in matches if info.is_dir]
        for directory, _ in level:
            self._tables.update(_tables_above(directory)[1:])
        for _ in range(_MAX_DEPTH):
            entries = store.map(store.children, [directory for directory, _ in level])
            level = [
                (child, root)
                for (directory, root), children in zip(level, entries)
                for child in self._visit(directory, root, children, found)
            ]
            if not level:
                return sorted(found)
        raise OSError(f"{pattern} has directories nested more than {_MAX_DEPTH} deep")

    def void_files(self) -> set[str]:
        by_store: dict[Store, list[str]] = {}
        for table in self._tables:
            by_store.setdefault(self._stores.at(table), []).append(table)
        void: set[str] = set()
        for store, tables in by_store.items():
            void.update(*store.map(lambda t: void_files(self._stores.at(t), t), tables))
        return void

    def undisturbed(self) -> bool:
        """Whether no commit made progress during the pass, which would have shown a mixture."""
        return all(self._mark(table) == mark for table, mark in self._marks.items())

    def check(self, found: list[Listed]) -> None:
        for root in self._unfinished:
            if not any(listed.root == root for listed in found):
                raise FileNotFoundError(f"No job has finished writing {root}")
        for file, _ in found if self._strays else ():
            if file.path in self._strays:
                raise IsADirectoryError(
                    f"{parent_of(file.path)} is a directory inside the input. Read it too with "
                    "recursiveFileLookup=True, or choose the files with a glob"
                )

    def _visit(
        self, directory: str, root: str, children: list[FileInfo], found: list[Listed]
    ) -> Iterable[str]:
        """Add a directory's files to `found`, and return the subdirectories to enter."""
        names = [name_of(child.path) for child in children]
        if WORKSPACE in names:
            self._tables.add(directory)
            if directory == root and SUCCESS not in names:
                self._unfinished.append(root)
        visible = [child for child, name in zip(children, names) if not is_hidden(name)]
        files = [child for child in visible if not child.is_dir]
        found += [Listed(file, root) for file in files]
        if not self._expected(directory[len(root) :].split("/")):
            self._strays.update(file.path for file in files)
            if files:
                return ()
        return [child.path for child in visible if child.is_dir]

    def _expected(self, names: list[str]) -> bool:
        if self._descend is Descend.PARTITIONS:
            return all("=" in name for name in names if name)
        return self._descend is Descend.ALWAYS or not any(names)

    def _match(self, store: Store, pattern: str) -> list[FileInfo]:
        # A name such as x[1].csv is a poor glob, so it is first tried as it stands.
        if "*" not in pattern and (info := store.stat(pattern)):
            self._watch(pattern if info.is_dir else parent_of(pattern))
            return [info]
        matches = {i.path: i for p in expand_braces(pattern) for i in self._glob(store, p)}
        return list(matches.values())

    def _glob(self, store: Store, pattern: str) -> list[FileInfo]:
        base, names = pattern, list[str]()
        while is_glob(base) and base != parent_of(base):
            base, names = parent_of(base), [name_of(base), *names]
        if (start := store.stat(base)) is None:
            return []
        self._watch(base if start.is_dir else parent_of(base))
        level = [start]
        for name in names:
            directories = [info.path for info in level if info.is_dir]
            if is_glob(name):
                listings = store.map(store.children, directories)
                level = [info for children in listings for info in _select(children, name)]
            else:
                infos = store.map(store.stat, [join(each, name) for each in directories])
                level = [info for info in infos if info]
        return level

    def _watch(self, directory: str) -> None:
        for table in _tables_above(directory):
            if table not in self._marks:
                self._marks[table] = self._mark(table)

    def _mark(self, table: str) -> object:
        """Something that differs after each step of a commit."""
        store = self._stores.at(table)
        records = {e.path for e in store.children(join(table, WORKSPACE)) if not e.is_dir}
        return records, store.stat(join(table, SUCCESS))


def _select(children: list[FileInfo], glob: str) -> list[FileInfo]:
    named = [(name_of(child.path), child) for child in children]
    if "*" not in glob and (literal := [child for name, child in named if name == glob]):
        return literal
    matches = compile_glob(glob).fullmatch
    return [child for name, child in named if matches(name) and not is_hidden(name)]


def _tables_above(directory: str) -> list[str]:
    """The directories whose commit records can cover the files in this one."""
    tables = [directory]
    while "=" in name_of(tables[-1]) and parent_of(tables[-1]) != tables[-1]:
        tables.append(parent_of(tables[-1]))
    return tables
