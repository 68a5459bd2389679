"""DataFrames and SQL. `SparkSession` and `Row` work on the core install; queries need more."""

from typing import TYPE_CHECKING

from lineal.lazy import exports

if TYPE_CHECKING:
    from lineal.sql.catalog import Catalog
    from lineal.sql.column import Column
    from lineal.sql.context import HiveContext, SQLContext
    from lineal.sql.dataframe import DataFrame, DataFrameNaFunctions, DataFrameStatFunctions
    from lineal.sql.group import GroupedData
    from lineal.sql.observation import Observation
    from lineal.sql.python.methods import PandasCogroupedOps
    from lineal.sql.readwriter import DataFrameReader, DataFrameWriter, DataFrameWriterV2
    from lineal.sql.session import SparkSession
    from lineal.sql.udf import UDFRegistration
    from lineal.sql.window import Window, WindowSpec
    from lineal.types.row import Row

__all__ = [
    "Catalog",
    "Column",
    "DataFrame",
    "DataFrameNaFunctions",
    "DataFrameReader",
    "DataFrameStatFunctions",
    "DataFrameWriter",
    "DataFrameWriterV2",
    "GroupedData",
    "HiveContext",
    "Observation",
    "PandasCogroupedOps",
    "Row",
    "SQLContext",
    "SparkSession",
    "UDFRegistration",
    "Window",
    "WindowSpec",
    "is_remote",
]
__getattr__ = exports(
    __name__,
    {
        "lineal.sql.catalog": "Catalog",
        "lineal.sql.column": "Column",
        "lineal.sql.context": "HiveContext SQLContext",
        "lineal.sql.dataframe": "DataFrame DataFrameNaFunctions DataFrameStatFunctions",
        "lineal.sql.group": "GroupedData",
        "lineal.sql.observation": "Observation",
        "lineal.sql.python.methods": "PandasCogroupedOps",
        "lineal.sql.readwriter": "DataFrameReader DataFrameWriter DataFrameWriterV2",
        "lineal.sql.session": "SparkSession",
        "lineal.sql.udf": "UDFRegistration",
        "lineal.sql.window": "Window WindowSpec",
        "lineal.types.row": "Row",
    },
)


def is_remote() -> bool:
    """Whether this is a client of Spark Connect, which it never is."""
    return False
