"""`SparkContext`: its life, and the families of methods that make it up."""

from __future__ import annotations

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any, ClassVar, NoReturn

from lineal import threads
from lineal.broadcast import keep_values_in_driver
from lineal.callsite import call_site
from lineal.conf import SparkConf, system_properties
from lineal.context import control, creating, reading, sharing
from lineal.context.engine import Engine
from lineal.context.settings import settings_of
from lineal.errors import UsageError
from lineal.files import SparkFiles
from lineal.masters import master_text
from lineal.pipeline.records import Chunks
from lineal.rdd.api.core import RDD
from lineal.rdd.sources import SourceRDD
from lineal.taskcontext import TaskContext
from lineal.unsupported import HADOOP_READING, Unsupported
from lineal.version import SPARK_VERSION

_LOG_LEVELS = ("ALL", "DEBUG", "ERROR", "FATAL", "INFO", "OFF", "TRACE", "WARN")
_NO_PROFILER = "tasks run in ordinary Python processes. Use a sampling profiler such as py-spy"


class SparkContext:
    """The entry point: it makes RDDs and owns the workers. Only one can be running at a time.

    >>> sc.parallelize("to be or not to be".split()).countByValue()["be"]
    2
    """

    _active_spark_context: ClassVar[SparkContext | None] = None
    _lock: ClassVar[Any] = threading.RLock()
    _driver_only = True

    def __init__(
        self,
        master: Any = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: Iterable[str] | None = None,
        environment: dict[str, Any] | None = None,
        batchSize: int = 0,
        serializer: Any = None,
        conf: SparkConf | None = None,
        gateway: None = None,
        jsc: None = None,
        profiler_cls: Any = None,
        udf_profiler_cls: Any = None,
        memory_profiler_cls: Any = None,
    ) -> None:
        if TaskContext.get() is not None:
            raise UsageError("a SparkContext can only be made in the driver, not in a task")
        if gateway is not None or jsc is not None:
            raise UsageError("there is no JVM to attach to: leave out `gateway` and `jsc`")
        self._conf = SparkConf().setAll(conf.getAll() if conf else [])
        given = {
            "spark.master": master and master_text(master),
            "spark.app.name": appName,
            "spark.home": sparkHome,
        }
        self._conf.setAll((key, value) for key, value in given.items() if value)
        self._conf.setExecutorEnv(pairs=(environment or {}).items())
        self._start_time = int(time.time() * 1000)
        self._conf.setIfMissing("spark.master", "local[*]").setIfMissing("spark.app.name", "lineal")
        self._settings = settings_of(self._conf)
        kind = "dask" if self._settings.cluster else "local"
        self._conf.set("spark.app.id", f"{kind}-{self._start_time}")
        self.master = self._conf.get("spark.master", "")
        self.appName = self._conf.get("spark.app.name", "")
        self.sparkHome = self._conf.get("spark.home")
        self.environment = self._settings.variables
        self._batch_size = batchSize
        self._site = call_site().partition(" at ")[2]
        self._added: dict[str, dict[str, str]] = {"files": {}, "archives": {}}

        with self._lock:
            if other := SparkContext._active_spark_context:
                raise ValueError(
                    f"Cannot run multiple SparkContexts at once: {other} was made at "
                    f"{other._site}. Stop it first, or use SparkContext.getOrCreate()"
                )
            self._engine = Engine(self._settings)
            SparkContext._active_spark_context = self
            SparkFiles._use(self._engine.scratch)
        try:
            self._engine.onlookers.start(self._conf)
            sharing.add_configured_files(self, pyFiles or ())
        except BaseException:
            self.stop()
            raise

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> SparkContext:
        """The running context, or else a new one with these settings.

        >>> SparkContext.getOrCreate() is sc
        True
        """
        with cls._lock:
            return SparkContext._active_spark_context or cls(conf=conf)

    def stop(self) -> None:
        """Cancel all jobs, end the workers and remove the scratch files. Exiting does it too.

        >>> sc.stop()
        >>> with SparkContext("local") as other:
        ...     other.range(3).collect()
        [0, 1, 2]
        """
        self._stop(exiting=False)

    def _stop(self, exiting: bool) -> None:
        with self._lock:
            if SparkContext._active_spark_context is self:
                if not exiting:
                    keep_values_in_driver()
                root = SparkFiles.getRootDirectory()
                sys.path[:] = [entry for entry in sys.path if not str(entry).startswith(root)]
                SparkFiles._use(None)
                threads.local.properties = {}
                SparkContext._active_spark_context = None
                self._engine.loop.stop()
                self._engine.onlookers.stop()

    def __enter__(self) -> SparkContext:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    @property
    def _jvm(self) -> NoReturn:
        raise AttributeError("lineal has no JVM. Give Hadoop's settings as spark.hadoop.NAME")

    _jsc = _gateway = _jvm

    def __reduce__(self) -> NoReturn:
        raise UsageError("a SparkContext exists only in the driver, and no task can use it")

    def _source(self, splits: Sequence[Any], read: Callable[[Any], Chunks], name: str) -> RDD[Any]:
        rdd: RDD[Any] = RDD(SourceRDD(splits, read), self)
        return rdd.setName(name)

    def getConf(self) -> SparkConf:
        """A copy of the settings in force.

        >>> sc.getConf().get("spark.master") == sc.master
        True
        """
        return SparkConf(loadDefaults=False).setAll(self._conf.getAll())

    @property
    def version(self) -> str:
        """The version of Spark whose behaviour lineal follows.

        >>> sc.version
        '4...'
        """
        return SPARK_VERSION

    @property
    def applicationId(self) -> str:
        """A name for this run.

        >>> sc.applicationId.partition("-")[0] in ("local", "dask")
        True
        """
        return self._conf.get("spark.app.id", "")

    @property
    def startTime(self) -> int:
        """When the context started, in milliseconds since 1970.

        >>> sc.applicationId.endswith(str(sc.startTime))
        True
        """
        return self._start_time

    @property
    def uiWebUrl(self) -> str | None:
        """The address of the web UI, which this starts. None if `spark.ui.enabled` is false.

        >>> sc.stop()
        >>> with SparkContext("local") as other:
        ...     other.uiWebUrl
        'http://127.0.0.1:...'
        """
        return self._engine.onlookers.url()

    @property
    def resources(self) -> dict[str, Any]:
        """The devices given to the driver: none.

        >>> sc.resources
        {}
        """
        return {}

    @property
    def defaultParallelism(self) -> int:
        """How many partitions `parallelize` makes: one a worker, unless configured.

        >>> sc.range(9).getNumPartitions() == sc.defaultParallelism
        True
        """
        return self._engine.parallelism

    @property
    def defaultMinPartitions(self) -> int:
        """How many partitions a file is cut into at the least.

        >>> sc.defaultMinPartitions
        2
        """
        return min(self.defaultParallelism, 2)

    def sparkUser(self) -> str:
        """Who is running the program.

        >>> isinstance(sc.sparkUser(), str)
        True
        """
        import getpass

        return os.environ.get("SPARK_USER") or getpass.getuser()

    def setLogLevel(self, logLevel: str) -> None:
        """Check the level's name. lineal logs nothing, at any level.

        >>> sc.setLogLevel("WARN")
        """
        if logLevel.upper() not in _LOG_LEVELS:
            raise ValueError(f"the log level must be one of {', '.join(_LOG_LEVELS)}")

    @classmethod
    def setSystemProperty(cls, key: str, value: str) -> None:
        """Set a property. One that starts with `spark.` is a default for later contexts.

        >>> SparkContext.setSystemProperty("region", "north")
        """
        system_properties[key] = str(value)

    @classmethod
    def getSystemProperty(cls, key: str) -> str | None:
        """A property, or None if it was never set.

        >>> SparkContext.getSystemProperty("nothing")
        """
        return system_properties.get(key)

    emptyRDD = creating.emptyRDD
    parallelize = creating.parallelize
    range = creating.range
    union = creating.union

    binaryFiles = reading.binaryFiles
    binaryRecords = reading.binaryRecords
    csvFile = reading.csvFile
    jsonFile = reading.jsonFile
    orcFile = reading.orcFile
    parquetFile = reading.parquetFile
    pickleFile = reading.pickleFile
    textFile = reading.textFile
    wholeTextFiles = reading.wholeTextFiles

    accumulator = sharing.accumulator
    addArchive = sharing.addArchive
    addFile = sharing.addFile
    addPyFile = sharing.addPyFile
    broadcast = sharing.broadcast
    getCheckpointDir = sharing.getCheckpointDir
    listArchives = property(sharing.listArchives)
    listFiles = property(sharing.listFiles)
    setCheckpointDir = sharing.setCheckpointDir

    addJobTag = control.addJobTag
    cancelAllJobs = control.cancelAllJobs
    cancelJobGroup = control.cancelJobGroup
    cancelJobsWithTag = control.cancelJobsWithTag
    clearJobTags = control.clearJobTags
    getJobTags = control.getJobTags
    getLocalProperty = control.getLocalProperty
    removeJobTag = control.removeJobTag
    runJob = control.runJob
    setInterruptOnCancel = control.setInterruptOnCancel
    setJobDescription = control.setJobDescription
    setJobGroup = control.setJobGroup
    setLocalProperty = control.setLocalProperty
    statusTracker = control.statusTracker

    dump_profiles = Unsupported(_NO_PROFILER)
    show_profiles = Unsupported(_NO_PROFILER)
    hadoopFile = Unsupported(HADOOP_READING)
    hadoopRDD = Unsupported(HADOOP_READING)
    newAPIHadoopFile = Unsupported(HADOOP_READING)
    newAPIHadoopRDD = Unsupported(HADOOP_READING)
    sequenceFile = Unsupported(HADOOP_READING)


@atexit.register
def _stop_active() -> None:
    if context := SparkContext._active_spark_context:
        context._stop(exiting=True)


def _disown_active() -> None:
    """A fork of the driver has none of its threads, and must leave its workers alone."""
    SparkContext._lock = threading.RLock()
    if context := SparkContext._active_spark_context:
        SparkContext._active_spark_context = None
        context._engine.loop.disown()
        context._engine.pool.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_active)
