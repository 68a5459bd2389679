"""The driver: `SparkContext`, which joins RDDs to a scheduler and an executor."""

from typing import TYPE_CHECKING

from lineal.lazy import exports

if TYPE_CHECKING:
    from lineal.context.core import SparkContext
else:
    __getattr__ = exports(__name__, {"lineal.context.core": "SparkContext"})

__all__ = ["SparkContext"]
