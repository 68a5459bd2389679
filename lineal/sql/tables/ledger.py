"""The part of the catalog that lasts: a small JSON file for each table, in the warehouse.

A file is replaced in one step, and only under its table's lock, so reading takes no lock. A table's
rows are published in another step. So that a kill between the two leaves the old table or the new
one, the new definition is first noted as `pending`. It holds once the rows are those of its job.
"""

import functools
import json
import os
import re
from contextlib import AbstractContextManager, suppress
from typing import Any

from lineal.io.listing import Descend, list_files
from lineal.io.paths import name_of
from lineal.io.stores import Stores
from lineal.sql.errors import AnalysisException
from lineal.sql.plans.commands import Buckets
from lineal.sql.tables.definition import Definition, Key, database_directory
from lineal.types.datatypes import StructType

VERSION = 1
_PENDING = b'"pending"'
_DATABASE = "database"  # a file for one that lasts even without tables


class Ledger:
    def __init__(self, warehouse: str, stores: Stores) -> None:
        self._warehouse, self._stores = warehouse, stores
        self.root = os.path.join(warehouse, ".catalog")

    def lock(self, key: Key) -> AbstractContextManager[Any]:
        """The system drops it however its holder ends. One thread may take it again."""
        os.makedirs(locks := os.path.join(self.root, ".locks"), exist_ok=True)
        return _lock_at(os.path.join(locks, ".".join(key)))

    def databases(self) -> set[str]:
        def has_any(name: str) -> bool:
            marked = os.path.exists(os.path.join(self.root, name, _DATABASE))
            return marked or any(map(self.read, self.keys(name)))

        return {name for name in _names(self.root) if name[0] != "." and has_any(name)}

    def add_database(self, name: str) -> bool:
        """False if another program just did."""
        os.makedirs(directory := os.path.join(self.root, name), exist_ok=True)
        try:
            open(os.path.join(directory, _DATABASE), "x").close()
        except FileExistsError:
            return False
        return True

    def erase_database(self, name: str) -> None:
        with suppress(FileNotFoundError):
            os.remove(os.path.join(self.root, name, _DATABASE))

    def keys(self, database: str) -> list[Key]:
        files = _names(os.path.join(self.root, database))
        return [(database, each.removesuffix(".json")) for each in files if each.endswith(".json")]

    def read(self, key: Key) -> Definition | None:
        if not all(re.fullmatch(r"\w{1,128}", each, re.ASCII) for each in key):
            return None
        while (text := self._text(key)) is not None:
            try:
                found = self._decided(key, json.loads(text))
            except (ValueError, KeyError, TypeError) as error:
                raise AnalysisException(
                    f"The catalog's file {self._path(key)} is damaged ({error!r}). Remove it, "
                    "and make the table again from its files"
                ) from None
            # Unless the files that decided it were those of a later job.
            if _PENDING not in text or text == self._text(key):
                return found
        return None

    def propose(self, table: Definition, job: str | None) -> None:
        """`job` is None if it wrote no files."""
        old = self.read(table.name)
        pending = {"job": job, "table": _encoded(table)}
        before = {"table": old and _encoded(old), "aside": self.is_aside(table.name)}
        self._write(table.name, before | {"pending": pending})

    def record(self, table: Definition) -> None:
        self._write(table.name, {"table": _encoded(table)})

    def set_aside(self, table: Definition) -> None:
        """It is no table any more, but its files may make way for a new one of its name."""
        self._write(table.name, {"table": None, "aside": True})

    def is_aside(self, key: Key) -> bool:
        return bool(json.loads(self._text(key) or "{}").get("aside"))

    def erase(self, key: Key) -> None:
        with suppress(FileNotFoundError):
            os.remove(self._path(key))

    def settle(self, key: Key) -> None:
        """Decide what a killed program left pending, before the table's files change again."""
        if _PENDING in (self._text(key) or b""):
            found = self.read(key)
            aside = not found and self.is_aside(key)
            self._write(key, {"table": found and _encoded(found), "aside": aside})

    def _path(self, key: Key) -> str:
        return os.path.join(self.root, key[0], f"{key[1]}.json")

    def _text(self, key: Key) -> bytes | None:
        with suppress(FileNotFoundError, NotADirectoryError), open(self._path(key), "rb") as file:
            return file.read()
        return None

    def _write(self, key: Key, content: dict[str, Any]) -> None:
        os.makedirs(os.path.dirname(path := self._path(key)), exist_ok=True)
        with open(draft := os.path.join(self.root, f".{'.'.join(key)}.draft"), "w") as file:
            json.dump({"version": VERSION} | content, file, indent=1)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)

    def _decided(self, key: Key, content: dict[str, Any]) -> Definition | None:
        if content["version"] > VERSION:
            raise AnalysisException(f"{self._path(key)} is of a later lineal. Upgrade to read it")
        if pending := content.get("pending"):
            new = self._decoded(key, pending["table"])
            if self._stores.at(new.location).stat(new.location):
                files = list_files(self._stores, [new.location], Descend.ALWAYS)
                job = pending["job"]
                if any(job in name_of(each.file.path) for each in files) if job else not files:
                    return new
        return self._decoded(key, content["table"]) if content["table"] else None

    def _decoded(self, key: Key, fields: dict[str, Any]) -> Definition:
        managed, buckets = fields["location"] is None, fields["buckets"]
        own = f"{database_directory(self._warehouse, key[0])}/{key[1]}"
        return Definition(
            key,
            own if managed else fields["location"],
            managed,
            StructType.fromJson(fields["schema"]),
            fields["format"],
            fields["readOptions"],
            fields["writeOptions"],
            fields["partitionBy"],
            buckets and Buckets(buckets["number"], buckets["keys"], buckets["order"]),
            fields["comment"],
            fields["properties"],
            fields["id"],
        )


def _encoded(table: Definition) -> dict[str, Any]:
    return {
        "id": table.id,
        "location": None if table.managed else table.location,  # so that a warehouse can be moved
        "format": table.file_format,
        "schema": table.schema.jsonValue(),
        "readOptions": dict(table.read_options),
        "writeOptions": dict(table.write_options),
        "partitionBy": list(table.partition_by),
        "buckets": table.buckets and table.buckets._asdict(),
        "comment": table.comment,
        "properties": dict(table.properties),
    }


@functools.lru_cache(maxsize=256)
def _lock_at(path: str) -> AbstractContextManager[Any]:
    from filelock import FileLock  # a program that only reads never pays for this import

    return FileLock(path)


def _names(directory: str) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return os.listdir(directory)
    return []
