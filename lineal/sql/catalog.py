"""`spark.catalog`: temporary views, functions and the cache. Its one database has no tables."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any, NamedTuple

from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.library import registry
from lineal.sql.plans.commands import GLOBAL
from lineal.sql.plans.syntax import name_parts
from lineal.storagelevel import StorageLevel
from lineal.unsupported import NO_TABLES, Unsupported

if TYPE_CHECKING:
    from lineal.sql.state import SessionState

CATALOG, DATABASE = "spark_catalog", "default"
_READ_AGAIN = "a DataFrame keeps the list of its files. Read them again"


class CatalogMetadata(NamedTuple):
    name: str
    description: str | None = None


class Database(NamedTuple):
    name: str = DATABASE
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


class Catalog:
    """What a session knows by name.

    >>> spark.range(2).createTempView("ids")
    >>> [each.name for each in spark.catalog.listTables()], spark.catalog.dropTempView("ids")
    (['ids'], True)
    """

    def __init__(self, state: SessionState) -> None:
        self._state = state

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
        """`default`, the only one."""
        return DATABASE

    def setCurrentDatabase(self, dbName: str) -> None:
        """Accepts only `default`."""
        self.getDatabase(dbName)

    def listDatabases(self, pattern: str | None = None) -> list[Database]:
        """The only database, if it fits a pattern."""
        return [Database()] * matches(DATABASE, pattern)

    def databaseExists(self, dbName: str) -> bool:
        """Whether the name is that of `default`."""
        return dbName.lower() in (DATABASE, f"{CATALOG}.{DATABASE}")

    def getDatabase(self, dbName: str) -> Database:
        """The database with this name."""
        if not self.databaseExists(dbName):
            raise AnalysisException(f"[SCHEMA_NOT_FOUND] There is no database `{dbName}`")
        return Database()

    def listTables(self, dbName: str | None = None, pattern: str | None = None) -> list[Table]:
        """The session's views; for the database `global_temp`, the global ones too."""
        names = sorted(self._state.views)
        if dbName and dbName.lower() == GLOBAL:
            names[:0] = sorted(self._state.global_views)
        elif dbName:
            self.getDatabase(dbName)
        return [Table(x[-1], None, list(x[:-1])) for x in names if matches(x[-1], pattern)]

    listViews = listTables

    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        """Whether there is such a view."""
        return self._state.has_view((dbName, tableName) if dbName else name_parts(tableName))

    def getTable(self, tableName: str) -> Table:
        """The view with this name."""
        self._state.relation(name := name_parts(tableName))
        return Table(name[-1], None, list(name[:-1]))

    def listColumns(self, tableName: str, dbName: str | None = None) -> list[Column]:
        """The columns of a view."""
        plan = self._state.relation((dbName, tableName) if dbName else name_parts(tableName))
        return [
            Column(x.name, x.metadata.get("comment"), x.type.simpleString(), x.nullable)
            for x in plan.output
        ]

    def dropTempView(self, viewName: str) -> bool:
        """Forget a view, and tell whether there was one."""
        return self._state.drop_view(name_parts(viewName))

    def dropGlobalTempView(self, viewName: str) -> bool:
        """Forget a global view, and tell whether there was one."""
        return self._state.drop_view((GLOBAL, *name_parts(viewName)))

    def dropView(self, viewName: str, ifExists: bool = False) -> None:
        """Forget a view, which must exist unless `ifExists`."""
        if not self.dropTempView(viewName) and not ifExists:
            self.getTable(viewName)

    def _functions(self) -> dict[str, registry.Function]:
        every = registry.functions() | self._state.functions
        hidden = ("#", "[]", ".", registry.PYTHON_ONLY)
        return {name: each for name, each in every.items() if not name.startswith(hidden)}

    def listFunctions(
        self, dbName: str | None = None, pattern: str | None = None
    ) -> list[Function]:
        """The functions that SQL can call."""
        self.getDatabase(dbName or DATABASE)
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
        """Have a cached view computed again. One over files must be read again instead."""
        view = self._state.relation(name_parts(tableName))
        if self._state.table(tableName).inputFiles():
            raise UnsupportedOperationException(f"refreshTable is not supported: {_READ_AGAIN}")
        if source := self._state.cached.get(view.origin):
            self._state.uncache(view)
            self._state.cache(view, source.level)

    refreshByPath = Unsupported(_READ_AGAIN)
    analyzeTable = Unsupported(NO_TABLES)
    createDatabase = Unsupported(NO_TABLES)
    createExternalTable = Unsupported(NO_TABLES)
    createTable = Unsupported(NO_TABLES)
    dropDatabase = Unsupported(NO_TABLES)
    dropTable = Unsupported(NO_TABLES)
    getCreateTableString = Unsupported(NO_TABLES)
    getTableProperties = Unsupported(NO_TABLES)
    listPartitions = Unsupported(NO_TABLES)
    recoverPartitions = Unsupported(NO_TABLES)
    truncateTable = Unsupported(NO_TABLES)
