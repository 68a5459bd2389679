"""Spark's data types and `Row`, where PySpark has them."""

from lineal.types import datatypes
from lineal.types.datatypes import *  # noqa: F403
from lineal.types.row import Row as Row

__all__ = ["Row", "StructField", *(name for name in vars(datatypes) if name.endswith("Type"))]  # noqa: F405
