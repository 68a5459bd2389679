"""`DataFrame`. `core` has the class, and each other module a family of its methods."""

from lineal.sql.dataframe.core import DataFrame
from lineal.sql.dataframe.missing import DataFrameNaFunctions
from lineal.sql.dataframe.statistics import DataFrameStatFunctions

# They are shown under the name that programs import them by.
DataFrameNaFunctions.__module__ = DataFrameStatFunctions.__module__ = __name__

__all__ = ["DataFrame", "DataFrameNaFunctions", "DataFrameStatFunctions"]
