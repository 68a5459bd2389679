"""`DataFrame`. `core` has the class, and each other module a family of its methods."""

from lineal.sql.dataframe.core import DataFrame
from lineal.sql.dataframe.missing import DataFrameNaFunctions
from lineal.sql.dataframe.statistics import DataFrameStatFunctions

__all__ = ["DataFrame", "DataFrameNaFunctions", "DataFrameStatFunctions"]
