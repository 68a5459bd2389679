"""`SparkSession`, through which most programs get their context, and `Row`."""

from lineal.sql.session import SparkSession
from lineal.types.row import Row

__all__ = ["Row", "SparkSession"]
