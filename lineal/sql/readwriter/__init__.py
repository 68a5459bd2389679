"""`spark.read` and `df.write`. The options of each format of files are those of `lineal.io`."""

from lineal.sql.readwriter.reader import DataFrameReader
from lineal.sql.readwriter.writer import DataFrameWriter, DataFrameWriterV2

__all__ = ["DataFrameReader", "DataFrameWriter", "DataFrameWriterV2"]
