"""`RDD`: the handle that users hold, and the families of methods that make it up."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeVar

from lineal.callsite import call_site
from lineal.errors import UnsupportedError, UsageError
from lineal.pipeline.records import Chunks, Records
from lineal.pipeline.steps import Function, Kind, Step
from lineal.rdd.api import (
    actions,
    approximate,
    combining,
    joining,
    mapping,
    ordering,
    pairs,
    persistence,
    piping,
    reducing,
    sampling,
    saving,
    statistics,
)
from lineal.rdd.base import BaseRDD
from lineal.rdd.debug_string import debug_string
from lineal.rdd.narrow import MapPartitionsRDD
from lineal.rdd.partitioners import Partitioner
from lineal.unsupported import HADOOP_WRITING, Unsupported

if TYPE_CHECKING:
    from lineal.context.core import SparkContext
    from lineal.context.jobs import Job

T_co = TypeVar("T_co", covariant=True)

_NO_RESOURCES = "every task runs on this machine. Set spark.task.cpus to give each more cores"


class RDD(Generic[T_co]):
    """A collection in partitions, which is computed from its lineage when an action needs it.

    >>> lengths = sc.parallelize(["one", "three"]).map(len)
    >>> lengths.sum()
    8
    """

    _driver_only = True

    def __init__(self, node: BaseRDD, ctx: SparkContext) -> None:
        self._node = node
        self.ctx = ctx

    @property
    def context(self) -> SparkContext:
        """The context that made it.

        >>> sc.range(1).context is sc
        True
        """
        return self.ctx

    @property
    def partitioner(self) -> Partitioner | None:
        """What placed its keys, if that is known.

        >>> sc.parallelize([(1, "a")]).partitionBy(3).partitioner.numPartitions
        3
        """
        return self._node.partitioner

    def id(self) -> int:
        """A number that no other RDD has.

        >>> sc.range(1).id() == sc.range(1).id()
        False
        """
        return self._node.id

    def name(self) -> str | None:
        """The name that `setName` gave it.

        >>> sc.range(1).name()
        """
        return self._node.name

    def setName(self, name: str) -> RDD[T_co]:
        """Name it, for `toDebugString`.

        >>> sc.range(1).setName("ids").name()
        'ids'
        """
        self._node.name = name
        return self

    def getNumPartitions(self) -> int:
        """How many partitions it has.

        >>> sc.range(10, numSlices=3).getNumPartitions()
        3
        """
        return len(self._node.partitions)

    def toDebugString(self) -> bytes:
        """Its lineage, newest first. Each `+-` is a shuffle, and so the end of a stage.

        >>> print(sc.range(4, numSlices=2).keyBy(str).groupByKey(3).toDebugString())
        (3) ShuffledRDD[...] at groupByKey at ... []
         +-(2) MapPartitionsRDD[...] at keyBy at ... []
            |  RangeRDD[...] at range at ... []
        """
        return debug_string(self._node, self.ctx._engine.cached_sizes)

    def toDot(self) -> str:
        """Its stages and shuffles in Graphviz's DOT language. Spark has no such method.

        >>> print(sc.range(4).keyBy(str).groupByKey().toDot())
        digraph lineage {...
        """
        return str(importlib.import_module("lineal.ui.pictures").dot(self._node))

    def toSVG(self) -> str:
        """Its stages and shuffles as the picture that a notebook shows. Spark has no such method.

        >>> print(sc.range(4).keyBy(str).groupByKey().toSVG())
        <svg ...groupByKey...</svg>
        """
        return str(importlib.import_module("lineal.ui.pictures").svg(self._node))

    def _repr_svg_(self) -> str | None:
        try:
            return self.toSVG()
        except UnsupportedError:  # without the ui extra, a notebook shows the `repr`
            return None

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        """A DataFrame of its records, as `SparkSession.createDataFrame` makes one.

        >>> sc.parallelize([("a", 1)]).toDF(["name", "n"]).collect()
        [Row(name='a', n=1)]
        """
        # By name, since the engine knows nothing of SQL until a program asks for it.
        session = importlib.import_module("lineal.sql").SparkSession.builder.getOrCreate()
        return session.createDataFrame(self, schema, sampleRatio)

    def __repr__(self) -> str:
        return repr(self._node)

    def __reduce__(self) -> NoReturn:
        raise UsageError(
            "an RDD exists only in the driver. Join with it, or collect and broadcast it"
        )

    # The primitives that all other methods are made of.

    @staticmethod
    def _node_in(context: SparkContext, rdd: RDD[Any]) -> BaseRDD:
        if not isinstance(rdd, RDD):
            raise TypeError(f"{call_site()} needs an RDD, not {type(rdd).__name__}")
        if rdd.ctx is not context:
            raise UsageError(f"{rdd} belongs to a SparkContext that has been stopped")
        return rdd._node

    def _other(self, rdd: RDD[Any]) -> BaseRDD:
        return self._node_in(self.ctx, rdd)

    def _wrap(self, node: BaseRDD) -> RDD[Any]:
        return RDD(node, self.ctx)

    def _step(self, kind: Kind, f: Callable[..., Any], preserving: bool = False) -> RDD[Any]:
        step = Step(kind, Function.of(f, call_site()))
        return self._wrap(MapPartitionsRDD(self._node, step, preserving))

    def _transform(self, f: Callable[[int, Records], Chunks], preserving: bool = False) -> RDD[Any]:
        """Each partition as the chunks that `f` makes of its index and its records."""
        return self._step(Kind.PARTITION, f, preserving)

    def _map_batches(self, f: Callable[[int, Iterator[list[Any]]], Iterable[Any]]) -> RDD[Any]:
        return self._transform(lambda index, records: [f(index, records.lists())])

    def _summaries(self, f: Callable[[Records], Any]) -> RDD[Any]:
        """One record for each partition."""
        return self._transform(lambda _, records: [[f(records)]])

    def _submit(
        self, partitions: Sequence[int] | None = None, since: int | None = None, site: str = ""
    ) -> Job:
        return self.ctx._engine.submit(self._node, partitions, since, site)

    coalesce = mapping.coalesce
    filter = mapping.filter
    flatMap = mapping.flatMap
    glom = mapping.glom
    keyBy = mapping.keyBy
    map = mapping.map
    mapPartitions = mapping.mapPartitions
    mapPartitionsWithIndex = mapping.mapPartitionsWithIndex
    mapPartitionsWithSplit = mapping.mapPartitionsWithSplit
    repartition = mapping.repartition
    zipWithIndex = mapping.zipWithIndex
    zipWithUniqueId = mapping.zipWithUniqueId

    pipe = piping.pipe

    cartesian = combining.cartesian
    distinct = combining.distinct
    intersection = combining.intersection
    subtract = combining.subtract
    union = combining.union
    zip = combining.zip
    __add__ = combining.__add__

    aggregateByKey = pairs.aggregateByKey
    collectAsMap = pairs.collectAsMap
    combineByKey = pairs.combineByKey
    countByKey = pairs.countByKey
    flatMapValues = pairs.flatMapValues
    foldByKey = pairs.foldByKey
    groupBy = pairs.groupBy
    groupByKey = pairs.groupByKey
    keys = pairs.keys
    lookup = pairs.lookup
    mapValues = pairs.mapValues
    partitionBy = pairs.partitionBy
    reduceByKey = pairs.reduceByKey
    reduceByKeyLocally = pairs.reduceByKeyLocally
    values = pairs.values

    cogroup = joining.cogroup
    fullOuterJoin = joining.fullOuterJoin
    groupWith = joining.groupWith
    join = joining.join
    leftOuterJoin = joining.leftOuterJoin
    rightOuterJoin = joining.rightOuterJoin
    subtractByKey = joining.subtractByKey

    repartitionAndSortWithinPartitions = ordering.repartitionAndSortWithinPartitions
    sortBy = ordering.sortBy
    sortByKey = ordering.sortByKey
    takeOrdered = ordering.takeOrdered
    top = ordering.top

    randomSplit = sampling.randomSplit
    sample = sampling.sample
    sampleByKey = sampling.sampleByKey
    takeSample = sampling.takeSample

    collect = actions.collect
    collectWithJobGroup = actions.collectWithJobGroup
    first = actions.first
    foreach = actions.foreach
    foreachPartition = actions.foreachPartition
    isEmpty = actions.isEmpty
    take = actions.take
    toLocalIterator = actions.toLocalIterator

    aggregate = reducing.aggregate
    count = reducing.count
    countByValue = reducing.countByValue
    fold = reducing.fold
    max = reducing.max
    min = reducing.min
    reduce = reducing.reduce
    sum = reducing.sum
    treeAggregate = reducing.treeAggregate
    treeReduce = reducing.treeReduce

    histogram = statistics.histogram
    mean = statistics.mean
    sampleStdev = statistics.sampleStdev
    sampleVariance = statistics.sampleVariance
    stats = statistics.stats
    stdev = statistics.stdev
    variance = statistics.variance

    countApprox = approximate.countApprox
    countApproxDistinct = approximate.countApproxDistinct
    meanApprox = approximate.meanApprox
    sumApprox = approximate.sumApprox

    cache = persistence.cache
    checkpoint = persistence.checkpoint
    cleanShuffleDependencies = persistence.cleanShuffleDependencies
    getCheckpointFile = persistence.getCheckpointFile
    getStorageLevel = persistence.getStorageLevel
    isCheckpointed = persistence.isCheckpointed
    isLocallyCheckpointed = persistence.isLocallyCheckpointed
    localCheckpoint = persistence.localCheckpoint
    persist = persistence.persist
    unpersist = persistence.unpersist

    is_cached = property(persistence.is_cached)
    is_checkpointed = property(persistence.is_checkpointed)

    saveAsCsvFile = saving.saveAsCsvFile
    saveAsJsonFile = saving.saveAsJsonFile
    saveAsOrcFile = saving.saveAsOrcFile
    saveAsParquetFile = saving.saveAsParquetFile
    saveAsPickleFile = saving.saveAsPickleFile
    saveAsTextFile = saving.saveAsTextFile

    barrier = Unsupported("tasks cannot wait for each other. Use mapPartitions, and then an action")
    getResourceProfile = Unsupported(_NO_RESOURCES)
    withResources = Unsupported(_NO_RESOURCES)
    saveAsHadoopDataset = Unsupported(HADOOP_WRITING)
    saveAsHadoopFile = Unsupported(HADOOP_WRITING)
    saveAsNewAPIHadoopDataset = Unsupported(HADOOP_WRITING)
    saveAsNewAPIHadoopFile = Unsupported(HADOOP_WRITING)
    saveAsSequenceFile = Unsupported(HADOOP_WRITING)
