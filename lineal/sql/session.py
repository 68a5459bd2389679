"""`SparkSession` and its builder."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from lineal.conf import SparkConf
from lineal.context.core import SparkContext
from lineal.errors import UnsupportedError
from lineal.unsupported import Unsupported

_NO_DATAFRAMES = "lineal has no DataFrames or SQL. Use the RDDs of spark.sparkContext"


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class Builder:
    """Settings for a session, given by chained calls that end with `getOrCreate`."""

    def __init__(self) -> None:
        self._options: dict[str, str] = {}

    def config(
        self,
        key: str | None = None,
        value: Any = None,
        conf: SparkConf | None = None,
        *,
        map: Mapping[str, Any] | None = None,
    ) -> Builder:
        """Set one value, or all those of a `SparkConf` or a dict."""
        pairs = conf.getAll() if conf else (map or {}).items() if key is None else [(key, value)]
        self._options.update((name, _text(setting)) for name, setting in pairs)
        return self

    def master(self, master: str) -> Builder:
        return self.config("spark.master", master)

    def appName(self, name: str) -> Builder:
        return self.config("spark.app.name", name)

    def enableHiveSupport(self) -> Builder:
        return self.config("spark.sql.catalogImplementation", "hive")

    def getOrCreate(self) -> SparkSession:
        """The running session, given these settings; or a new one on the running context."""
        with SparkContext._lock:
            session = SparkSession.getActiveSession() or SparkSession(
                SparkContext.getOrCreate(SparkConf().setAll(self._options.items()))
            )
        for key, value in self._options.items():
            session.conf.set(key, value)
        return session

    remote = Unsupported("there is no server to connect to. Use master('local[*]')")


class _NewBuilder:
    def __get__(self, instance: object, owner: type) -> Builder:
        return Builder()


class RuntimeConfig:
    """A session's settings. Those of the engine were fixed when its context started."""

    def __init__(self, values: dict[str, str]) -> None:
        self._values = values

    def set(self, key: str, value: Any) -> None:
        self._values[key] = _text(value)

    def get(self, key: str, *default: str | None) -> str | None:
        return self._values.get(key, *default) if default else self._values[key]

    def unset(self, key: str) -> None:
        self._values.pop(key, None)

    @property
    def getAll(self) -> dict[str, str]:
        return dict(self._values)


class SparkSession:
    """The usual way to a `SparkContext`.

    >>> SparkSession.builder.appName("report").getOrCreate().sparkContext.range(3).sum()
    3
    """

    builder = _NewBuilder()
    _active: ClassVar[SparkSession | None] = None
    _driver_only = True

    def __init__(self, sparkContext: SparkContext) -> None:
        self.sparkContext = sparkContext
        self.conf = RuntimeConfig(dict(sparkContext.getConf().getAll()))
        SparkSession._active = self

    @classmethod
    def getActiveSession(cls) -> SparkSession | None:
        """The latest session, if its context is still running."""
        session = SparkSession._active
        running = session and session.sparkContext is SparkContext._active_spark_context
        return session if running else None

    @property
    def version(self) -> str:
        """The version of Spark whose behaviour lineal follows."""
        return self.sparkContext.version

    def stop(self) -> None:
        """Stop its context."""
        self.sparkContext.stop()

    def __enter__(self) -> SparkSession:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def __getattr__(self, name: str) -> Any:
        if name in ("catalog", "read", "readStream", "streams", "udf", "udtf"):
            raise UnsupportedError(f"SparkSession.{name} is not supported: {_NO_DATAFRAMES}")
        raise AttributeError(f"'SparkSession' object has no attribute {name!r}")

    createDataFrame = Unsupported(_NO_DATAFRAMES)
    range = Unsupported(_NO_DATAFRAMES)
    sql = Unsupported(_NO_DATAFRAMES)
    table = Unsupported(_NO_DATAFRAMES)
