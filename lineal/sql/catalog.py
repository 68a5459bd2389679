"""`spark.catalog`: databases, tables, temporary views, functions and the cache."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from lineal.io.paths import as_url
from lineal.sql.column import as_type
from lineal.sql.conf import as_text
from lineal.sql.dataframe.inspecting import every_node
from lineal.sql.errors import AnalysisException, PySparkTypeError, UnsupportedOperationException
from lineal.sql.library import registry
from lineal.sql.plans.commands import GLOBAL, TableSpec
from lineal.sql.plans.logical import Scan
from lineal.sql.plans.syntax import name_parts
from lineal.sql.tables import describing, making, writing
from lineal.sql.tables.definition import CATALOG, DEFAULT, Definition
from lineal.storagelevel import StorageLevel
from lineal.types.datatypes import StructType
from lineal.unsupported import Unsupported

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.state import SessionState

_READ_AGAIN = "a DataFrame keeps the list of its files. Read them again"


class CatalogMetadata(NamedTuple):
    name: str
    description: str | None = None


class Database(NamedTuple):
    name: str
    catalog: str | None = CATALOG
    description: str | None = "default database"
    locationUri: str = ""


class Table(NamedTuple):
    name: str
    catalog: str | None
    namespace: list[str]
    description: str | None = None
    tableType: str = "TEMPORARY"
    isTemporary: bool = True

    @property
    def database(self) -> str | None:
        return self.namespace[0] if self.namespace else None


class Column(NamedTuple):
    name: str
    description: str | None
    dataType: str
    nullable: bool
    isPartition: bool = False
    isBucket: bool = False
    isCluster: bool = False


class TablePartition(NamedTuple):
    partition: str


class Function(NamedTuple):
    name: str
    catalog: str | None
    namespace: list[str] | None
    description: str | None
    className: str | None = None
    isTemporary: bool = True


def matches(name: str, pattern: str | None) -> bool:
    """In a pattern, `*` is any text and `|` separates choices."""
    choices = ("*" if pattern is None else pattern).strip().split("|")
    try:
        return any(re.fullmatch(x.replace("*", ".*"), name, re.IGNORECASE) for x in choices)
    except re.error:
        return False


def _described(table: Definition) -> Table:
    kind = "MANAGED" if table.managed else "EXTERNAL"
    return Table(table.name[1], CATALOG, [table.name[0]], table.comment, kind, False)


def _name(table: str, database: str | None) -> tuple[str, ...]:
    return (database, table) if database else name_parts(table)


class Catalog:
    """What a session knows by name.

    >>> spark.range(2).createTempView("ids")
    >>> [each.name for each in spark.catalog.listTables()], spark.catalog.dropTempView("ids")
    (['ids'], True)
    """

    def __init__(self, state: SessionState) -> None:
        self._state, self._tables = state, state.tables

    def currentCatalog(self) -> str:
        """`spark_catalog`, the only one."""
        return CATALOG

    def setCurrentCatalog(self, catalogName: str) -> None:
        """Accepts only `spark_catalog`."""
        if catalogName.lower() != CATALOG:
            raise AnalysisException(f"[CATALOG_NOT_FOUND] There is no catalog `{catalogName}`")

    def listCatalogs(self, pattern: str | None = None) -> list[CatalogMetadata]:
        """The only catalog, if it fits a pattern."""
        return [CatalogMetadata(CATALOG)] * matches(CATALOG, pattern)

    def currentDatabase(self) -> str:
        """The one in which a table's bare name is looked for."""
        return self._tables.current

    def setCurrentDatabase(self, dbName: str) -> None:
        """Choose it, for this session."""
        self._tables.current = self._tables.database(dbName)

    def listDatabases(self, pattern: str | None = None) -> list[Database]:
        """Those that fit a pattern."""
        names = sorted(self._tables.databases())
        return [self.getDatabase(each) for each in names if matches(each, pattern)]

    def databaseExists(self, dbName: str) -> bool:
        """Whether there is such a database."""
        return self._tables.has_database(dbName)

    def getDatabase(self, dbName: str) -> Database:
        """The database with this name."""
        name = self._tables.database(dbName)
        description = "default database" if name == DEFAULT else ""
        return Database(name, CATALOG, description, as_url(self._tables.directory(name)))

    def createDatabase(
        self, dbName: str, ifNotExists: bool = False, properties: dict[str, str] | None = None
    ) -> None:
        """Make one. Its tables go in `dbName.db` in the warehouse."""
        if properties:
            raise UnsupportedOperationException("The properties of a database are not supported")
        self._tables.create_database(dbName, ifNotExists)

    def dropDatabase(self, dbName: str, ifExists: bool = False, cascade: bool = False) -> None:
        """Forget one. It may have tables only with `cascade`, which drops them."""
        self._tables.drop_database(dbName, ifExists, cascade)

    def listTables(self, dbName: str | None = None, pattern: str | None = None) -> list[Table]:
        """The tables of a database, and then what `listViews` gives."""
        views = self.listViews(dbName, pattern)
        tables = self._tables.listed(self._tables.key((dbName, "") if dbName else ("",))[0])
        return [_described(each) for each in tables if matches(each.name[1], pattern)] + views

    def listViews(self, dbName: str | None = None, pattern: str | None = None) -> list[Table]:
        """The session's views; for the database `global_temp`, the global ones too."""
        names = sorted(self._state.views)
        if dbName and dbName.lower() == GLOBAL:
            names[:0] = sorted(self._state.global_views)
        else:
            self._tables.database(dbName)
        return [Table(x[-1], None, list(x[:-1])) for x in names if matches(x[-1], pattern)]

    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        """Whether there is such a table or view."""
        name = _name(tableName, dbName)
        return self._state.has_view(name) or bool(self._tables.find(name))

    def getTable(self, tableName: str) -> Table:
        """The table or view with this name."""
        if entry := self._state.table_entry(name := name_parts(tableName)):
            return _described(entry)
        self._state.relation(name)
        return Table(name[-1], None, list(name[:-1]))

    def listColumns(self, tableName: str, dbName: str | None = None) -> list[Column]:
        """The columns of a table or view."""
        entry = self._state.table_entry(name := _name(tableName, dbName))
        keys = entry.partition_by if entry else ()
        hashed = entry.buckets.keys if entry and entry.buckets else ()
        return [
            Column(
                x.name,
                x.metadata.get("comment"),
                x.type.simpleString(),
                x.nullable,
                x.name in keys,
                x.name in hashed,
            )
            for x in self._state.relation(name).output
        ]

    def listPartitions(self, tableName: str) -> list[TablePartition]:
        """The directories of a partitioned table that hold rows."""
        table = self._tables.get(name_parts(tableName), "SHOW PARTITIONS")
        return [TablePartition(each) for each in describing.partitions(self._state, table)]

    def getTableProperties(self, tableName: str) -> dict[str, str]:
        """Those that TBLPROPERTIES gave."""
        return dict(self._tables.get(name_parts(tableName), "getTableProperties").properties)

    def createTable(
        self,
        tableName: str,
        path: str | None = None,
        source: str | None = None,
        schema: StructType | None = None,
        description: str | None = None,
        **options: Any,
    ) -> DataFrame:
        """An empty table with a schema, or an external one of the files under a path."""
        columns = None if schema is None else as_type(schema)
        if not isinstance(columns, StructType | None):
            raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] A StructType is needed, not {schema!r}")
        given = {k: as_text(v) for k, v in (options | {"path": path}).items() if v is not None}
        spec = TableSpec(name_parts(tableName), source, given, schema=columns, comment=description)
        making.create(self._state, spec, None, "error")
        return self._state.table(tableName)

    def createExternalTable(
        self,
        tableName: str,
        path: str | None = None,
        source: str | None = None,
        schema: StructType | None = None,
        **options: Any,
    ) -> DataFrame:
        """As `createTable`."""
        return self.createTable(tableName, path, source, schema, **options)

    def dropTable(self, tableName: str, ifExists: bool = False, purge: bool = False) -> None:
        """Forget a table. The files of a managed one are deleted, with or without `purge`."""
        self._state.drop(name_parts(tableName), ifExists, only_view=False)

    def truncateTable(self, tableName: str) -> None:
        """Delete all the rows of a managed table."""
        writing.truncate(self._state, name_parts(tableName))

    def recoverPartitions(self, tableName: str) -> None:
        """As `refreshTable`, since each query finds a table's partitions for itself."""
        self._tables.changed(self._tables.get(name_parts(tableName), "recoverPartitions"))

    def dropTempView(self, viewName: str) -> bool:
        """Forget a view, and tell whether there was one."""
        return self._state.drop_view(name_parts(viewName))

    def dropGlobalTempView(self, viewName: str) -> bool:
        """Forget a global view, and tell whether there was one."""
        return self._state.drop_view((GLOBAL, *name_parts(viewName)))

    def dropView(self, viewName: str, ifExists: bool = False) -> None:
        """Forget a view, which must exist unless `ifExists`."""
        self._state.drop(name_parts(viewName), ifExists, only_view=True)

    def _functions(self) -> dict[str, registry.Function]:
        every = registry.functions() | self._state.functions
        hidden = ("#", "[]", ".", registry.PYTHON_ONLY)
        return {name: each for name, each in every.items() if not name.startswith(hidden)}

    def listFunctions(
        self, dbName: str | None = None, pattern: str | None = None
    ) -> list[Function]:
        """The functions that SQL can call."""
        self._tables.database(dbName)
        found = sorted(self._functions().items())
        return [Function(name, None, None, x.doc) for name, x in found if matches(name, pattern)]

    def functionExists(self, functionName: str, dbName: str | None = None) -> bool:
        """Whether SQL can call a function of this name."""
        return not dbName and functionName.lower() in self._functions()

    def getFunction(self, functionName: str) -> Function:
        """The function with this name."""
        if not (found := self._functions().get(functionName.lower())):
            raise AnalysisException(f"[UNRESOLVED_ROUTINE] There is no function `{functionName}`")
        return Function(functionName, None, None, found.doc)

    def registerFunction(self, name: str, f: Any, returnType: Any = None) -> Any:
        """As `spark.udf.register`."""
        return self._state.session.udf.register(name, f, returnType)

    def isCached(self, tableName: str) -> bool:
        """Whether a view's rows are kept."""
        return self._state.is_cached(self._state.relation(name_parts(tableName)))

    def cacheTable(self, tableName: str, storageLevel: StorageLevel | None = None) -> None:
        """Keep a view's rows once they have been computed."""
        level = storageLevel or StorageLevel.MEMORY_AND_DISK_DESER
        self._state.cache(self._state.relation(name_parts(tableName)), level)

    def uncacheTable(self, tableName: str) -> None:
        """Free the rows that were kept of a view."""
        self._state.uncache(self._state.relation(name_parts(tableName)))

    def clearCache(self) -> None:
        """Free all the rows that were kept of views and DataFrames."""
        for source in list(self._state.cached.values()):
            self._state.uncache(source.plan)

    def refreshTable(self, tableName: str) -> None:
        """Have what is cached of a table or view computed again. Not for a view of bare files."""
        plan = self._state.relation(name_parts(tableName))
        sources = [each.source for each in every_node(plan) if isinstance(each, Scan)]
        if any(each.has_files and not each.location for each in sources):
            raise UnsupportedOperationException(f"refreshTable is not supported: {_READ_AGAIN}")
        self._state.compute_again(plan)
        for each in sources:
            if each.location:
                self._state.recache(each.location)

    refreshByPath = Unsupported(_READ_AGAIN)
    analyzeTable = Unsupported("estimates come from the files, whenever a query is planned")
    getCreateTableString = Unsupported("use DESCRIBE EXTENDED")
