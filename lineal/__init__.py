"""Apache Spark's programming model in Python, with no JVM."""

from typing import TYPE_CHECKING

from lineal.lazy import exports
from lineal.version import __version__

if TYPE_CHECKING:
    from lineal.accumulators import Accumulator, AccumulatorParam
    from lineal.activation import activate
    from lineal.broadcast import Broadcast
    from lineal.conf import SparkConf
    from lineal.context.core import SparkContext
    from lineal.files import SparkFiles
    from lineal.rdd.api.core import RDD
    from lineal.serializers import CPickleSerializer, MarshalSerializer
    from lineal.sql import Row
    from lineal.status import SparkExecutorInfo, SparkJobInfo, SparkStageInfo, StatusTracker
    from lineal.storagelevel import StorageLevel
    from lineal.taskcontext import TaskContext
    from lineal.threads import InheritableThread, inheritable_thread_target
else:
    __getattr__ = exports(
        __name__,
        {
            "lineal.accumulators": "Accumulator AccumulatorParam",
            "lineal.activation": "activate",
            "lineal.broadcast": "Broadcast",
            "lineal.conf": "SparkConf",
            "lineal.context.core": "SparkContext",
            "lineal.files": "SparkFiles",
            "lineal.rdd.api.core": "RDD",
            "lineal.serializers": "CPickleSerializer MarshalSerializer",
            "lineal.sql": "HiveContext Row SQLContext",
            "lineal.status": "SparkExecutorInfo SparkJobInfo SparkStageInfo StatusTracker",
            "lineal.storagelevel": "StorageLevel",
            "lineal.taskcontext": "TaskContext",
            "lineal.threads": "InheritableThread inheritable_thread_target",
        },
    )

__all__ = [
    "RDD",
    "Accumulator",
    "AccumulatorParam",
    "Broadcast",
    "CPickleSerializer",
    "InheritableThread",
    "MarshalSerializer",
    "Row",
    "SparkConf",
    "SparkContext",
    "SparkExecutorInfo",
    "SparkFiles",
    "SparkJobInfo",
    "SparkStageInfo",
    "StatusTracker",
    "StorageLevel",
    "TaskContext",
    "__version__",
    "activate",
    "inheritable_thread_target",
]
