"""`DataFrame`. `core` has the class, and each other module a family of its methods."""

from lineal.sql.dataframe.core import DataFrame

__all__ = ["DataFrame"]
