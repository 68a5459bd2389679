"""DataFrames and SQL. `SparkSession` and `Row` work on the core install; a query needs the extra."""

from typing import TYPE_CHECKING

from lineal.lazy import exports

if TYPE_CHECKING:
    from lineal.sql.column import Column
    from lineal.sql.dataframe import DataFrame
    from lineal.sql.group import GroupedData
    from lineal.sql.readwriter import DataFrameReader, DataFrameWriter
    from lineal.sql.session import SparkSession
    from lineal.sql.window import Window, WindowSpec
    from lineal.types.row import Row

__all__ = [
    "Column",
    "DataFrame",
    "DataFrameReader",
    "DataFrameWriter",
    "GroupedData",
    "Row",
    "SparkSession",
    "Window",
    "WindowSpec",
]
__getattr__ = exports(
    __name__,
    {
        "lineal.sql.column": "Column",
        "lineal.sql.dataframe": "DataFrame",
        "lineal.sql.group": "GroupedData",
        "lineal.sql.readwriter": "DataFrameReader DataFrameWriter",
        "lineal.sql.session": "SparkSession",
        "lineal.sql.window": "Window WindowSpec",
        "lineal.types.row": "Row",
    },
)
