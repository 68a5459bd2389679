"""The databases and tables that a session and its `newSession`s know. It is only in memory."""

from __future__ import annotations

import os
from threading import RLock
from typing import TYPE_CHECKING, NamedTuple

from lineal.io.paths import absolute, join, scheme_of
from lineal.io.stores import Stores
from lineal.sql.analyzer.scope import backticked
from lineal.sql.errors import (
    AnalysisException,
    SparkRuntimeException,
    UnsupportedOperationException,
)
from lineal.sql.plans.logical import Plan
from lineal.sql.tables.definition import Definition, check_name

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

CATALOG, DEFAULT = "spark_catalog", "default"
WAREHOUSE = "spark.sql.warehouse.dir"
Name = tuple[str, ...]


class Entry(NamedTuple):
    definition: Definition
    plan: Plan  # always the same one, by which the cache knows the table


class Metastore:
    def __init__(self) -> None:
        self.databases = {DEFAULT}
        self.entries: dict[tuple[str, str], Entry] = {}
        self.used = False
        self._locks: dict[tuple[str, str], RLock] = {}

    def lock(self, key: tuple[str, str]) -> RLock:
        """Held while a table is made, replaced or dropped."""
        return self._locks.setdefault(key, RLock())


class Tables:
    """One session's way to the metastore, with its current database."""

    def __init__(self, state: SessionState, store: Metastore) -> None:
        self._state, self.store, self.current = state, store, DEFAULT

    @property
    def stores(self) -> Stores:
        return Stores(self._state.session.conf.getAll.items())

    def check_in_memory(self) -> None:
        kind = self._state.session.conf.get("spark.sql.catalogImplementation", "in-memory")
        if kind != "in-memory":
            raise UnsupportedOperationException(
                "A Hive catalog, which outlasts the program, is not supported. Without "
                "enableHiveSupport() a table is known until the program ends, and its files stay"
            )

    # Databases

    def has_database(self, name: str) -> bool:
        return _database_key(name) in self.store.databases

    def database(self, name: str | None) -> str:
        if name and not self.has_database(name):
            raise AnalysisException(f"[SCHEMA_NOT_FOUND] There is no database `{name}`")
        return _database_key(name or self.current)

    def directory(self, database: str) -> str:
        warehouse = self._state.session.conf.get(WAREHOUSE, None) or "spark-warehouse"
        root = absolute(warehouse, self.stores.default)
        return root if database == DEFAULT else join(root, f"{database}.db")

    def create_database(self, name: str, if_missing: bool) -> None:
        self.check_in_memory()
        check_name(key := _database_key(name))
        if key == "global_temp":
            raise AnalysisException("[RESERVED_DATABASE_NAME] `global_temp` holds global views")
        if key in self.store.databases and not if_missing:
            raise AnalysisException(f"[SCHEMA_ALREADY_EXISTS] There is already a database `{key}`")
        self.store.databases.add(key)

    def drop_database(self, name: str, if_exists: bool, cascade: bool) -> None:
        if if_exists and not self.has_database(name):
            return
        if (key := self.database(name)) == DEFAULT:
            raise AnalysisException("[UNSUPPORTED_FEATURE.DROP_DATABASE] `default` always stays")
        if (tables := self.listed(key)) and not cascade:
            raise AnalysisException(f"[SCHEMA_NOT_EMPTY] `{key}` has tables. Use CASCADE")
        for each in tables:
            self.drop(each)
        self.store.databases.remove(key)
        # Whatever else is there belongs to someone else.
        self.stores.at(directory := self.directory(key)).delete_if_empty(directory)

    # Tables

    def key(self, name: Name) -> tuple[str, str]:
        *qualifiers, table = (each.lower() for each in name)
        return _database_key(".".join(qualifiers) or self.current), table

    def find(self, name: Name) -> Entry | None:
        return self.store.entries.get(self.key(name))

    def get(self, name: Name, purpose: str) -> Definition:
        """The table that a name means, unless a view hides it."""
        if not self._state.has_view(name) and (entry := self.find(name)):
            return entry.definition
        self._state.relation(name)
        raise AnalysisException(
            f"[EXPECT_TABLE_NOT_VIEW] {purpose} needs a table, and {backticked(name)} is not one"
        )

    def listed(self, database: str) -> list[Definition]:
        entries = self.store.entries.copy()
        return [entries[key].definition for key in sorted(entries) if key[0] == database]

    def managed_location(self, key: tuple[str, str]) -> str:
        """A place that nothing has yet, since dropping the table will delete all that is there."""
        location = join(self.directory(key[0]), key[1])
        if self.stores.at(location).stat(location) or os.path.islink(location):
            raise location_taken(key, location)
        return location

    def register(self, definition: Definition, plan: Plan) -> None:
        self.store.used = True
        self.store.entries[definition.name] = Entry(definition, plan)
        self.changed(definition)

    def drop(self, definition: Definition) -> None:
        with self.store.lock(definition.name):
            self._state.uncache(self.store.entries.pop(definition.name).plan)
            self.changed(definition)
            self.delete_files(definition)

    def delete_files(self, definition: Definition) -> None:
        """Those of a managed table that is gone, unless another table has its files there."""
        if not definition.managed:
            return
        inside = f"{_real(definition.location)}/"
        others = [_real(x.definition.location) for x in self.store.entries.copy().values()]
        if not any(f"{each}/".startswith(inside) for each in others):
            self.stores.at(definition.location).delete_tree(definition.location)

    def changed(self, definition: Definition) -> None:
        self._state.recache(definition.location)


def location_taken(key: tuple[str, str], location: str) -> SparkRuntimeException:
    return SparkRuntimeException(
        f"[LOCATION_ALREADY_EXISTS] The table {backticked(key)} cannot be made, since {location} "
        "is already there. If an earlier program left it, remove it, or use its files by giving "
        "it as the option `path`"
    )


def _database_key(name: str) -> str:
    return name.lower().removeprefix(f"{CATALOG}.")


def _real(path: str) -> str:
    return path if scheme_of(path) else os.path.realpath(path)
