"""`SQLContext`, which programs older than `SparkSession` start from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lineal.context.core import SparkContext
from lineal.sql.session import SparkSession

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

_OF_SESSION = "createDataFrame range read readStream sql streams table udf udtf"
_OF_CATALOG = "cacheTable clearCache createExternalTable refreshTable registerFunction uncacheTable"


class SQLContext:
    """Has `sql`, `read`, `cacheTable` and the like of its session and that session's catalog.

    >>> SQLContext(sc).sql("SELECT 1 AS one").collect()
    [Row(one=1)]
    """

    def __init__(self, sparkContext: SparkContext, sparkSession: SparkSession | None = None):
        self._sc = sparkContext
        self.sparkSession = sparkSession or SparkSession.builder.getOrCreate()

    @classmethod
    def getOrCreate(cls, sc: SparkContext | None = None) -> SQLContext:
        """One on the active session."""
        return cls(sc or SparkContext.getOrCreate())

    def newSession(self) -> SQLContext:
        """One with views, functions and settings of its own."""
        return type(self)(self._sc, self.sparkSession.newSession())

    def setConf(self, key: str, value: Any) -> None:
        """As `spark.conf.set`."""
        self.sparkSession.conf.set(key, value)

    def getConf(self, key: str, *fallback: str | None, **named: str | None) -> str | None:
        """As `spark.conf.get`."""
        return self.sparkSession.conf.get(key, *fallback, **named)

    def registerDataFrameAsTable(self, df: DataFrame, tableName: str) -> None:
        """As `createOrReplaceTempView`."""
        df.createOrReplaceTempView(tableName)

    def dropTempTable(self, tableName: str) -> None:
        """As `spark.catalog.dropTempView`."""
        self.sparkSession.catalog.dropTempView(tableName)

    def tables(self, dbName: str | None = None) -> DataFrame:
        """The result of `SHOW TABLES`."""
        return self.sparkSession.sql(f"SHOW TABLES IN {dbName}" if dbName else "SHOW TABLES")

    def tableNames(self, dbName: str | None = None) -> list[str]:
        """The names of the views."""
        return [each.name for each in self.sparkSession.catalog.listTables(dbName)]

    def __getattr__(self, name: str) -> Any:
        if name in _OF_SESSION.split():
            return getattr(self.sparkSession, name)
        if name in _OF_CATALOG.split():
            return getattr(self.sparkSession.catalog, name)
        raise AttributeError(f"SQLContext has no attribute {name!r}")


HiveContext = SQLContext
