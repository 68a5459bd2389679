"""What to compute: RDDs, their dependencies and partitioners, and the methods that users call."""

from typing import TYPE_CHECKING

from lineal.lazy import exports

if TYPE_CHECKING:
    from lineal.rdd.api.approximate import BoundedFloat
    from lineal.rdd.api.core import RDD
    from lineal.rdd.partitioners import Partitioner
    from lineal.shuffle.keys import portable_hash
else:
    __getattr__ = exports(
        __name__,
        {
            "lineal.rdd.api.approximate": "BoundedFloat",
            "lineal.rdd.api.core": "RDD",
            "lineal.rdd.partitioners": "Partitioner",
            "lineal.shuffle.keys": "portable_hash",
        },
    )

__all__ = ["RDD", "BoundedFloat", "Partitioner", "portable_hash"]
