"""The assertions of `pyspark.testing`."""

from lineal.testing.frames import assertDataFrameEqual
from lineal.testing.schemas import assertSchemaEqual

__all__ = ["assertDataFrameEqual", "assertSchemaEqual"]
