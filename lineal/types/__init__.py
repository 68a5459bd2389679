"""Rows, data types and date patterns, as Spark has them. Shared by files and SQL.

`row`, `datatypes`, `ddl` and `merging` are plain Python; the other modules import pyarrow.
"""

from lineal.types.row import Row

__all__ = ["Row"]
