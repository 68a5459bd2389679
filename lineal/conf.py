"""A program's settings, as names and text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, overload

from lineal.errors import UsageError
from lineal.masters import master_text

# From `lineal run` and `SparkContext.setSystemProperty`. Those of Spark's seed each SparkConf.
system_properties: dict[str, str] = {}


class SparkConf:
    """Settings for a `SparkContext`. Each setter returns the same object, so that calls chain.

    >>> conf = SparkConf().setMaster("local[2]").set("spark.python.worker.memory", "1g")
    >>> conf.get("spark.master")
    'local[2]'
    """

    def __init__(self, loadDefaults: bool = True) -> None:
        inherited = system_properties.items() if loadDefaults else ()
        self._values = {key: value for key, value in inherited if key.startswith("spark.")}

    def set(self, key: str, value: Any) -> SparkConf:
        """Set one value, which is kept as text.

        >>> SparkConf().set("spark.default.parallelism", 8).get("spark.default.parallelism")
        '8'
        """
        self._values[key] = str(value)
        return self

    def setIfMissing(self, key: str, value: Any) -> SparkConf:
        """Set a value unless there is one.

        >>> SparkConf().set("size", "big").setIfMissing("size", "small").get("size")
        'big'
        """
        return self if key in self._values else self.set(key, value)

    def setAll(self, pairs: Iterable[tuple[str, Any]]) -> SparkConf:
        """Set several values.

        >>> SparkConf().setAll([("a", 1), ("b", 2)]).get("b")
        '2'
        """
        for key, value in pairs:
            self.set(key, value)
        return self

    def setMaster(self, value: Any) -> SparkConf:
        """Say how many workers to use.

        >>> SparkConf().setMaster("local[4]").get("spark.master")
        'local[4]'
        """
        return self.set("spark.master", master_text(value))

    def setAppName(self, value: str) -> SparkConf:
        """Name the program.

        >>> SparkConf().setAppName("nightly").get("spark.app.name")
        'nightly'
        """
        return self.set("spark.app.name", value)

    def setSparkHome(self, value: str) -> SparkConf:
        """Record where Spark is installed. lineal has no use for it.

        >>> SparkConf().setSparkHome("spark").get("spark.home")
        'spark'
        """
        return self.set("spark.home", value)

    def setExecutorEnv(
        self,
        key: str | None = None,
        value: str | None = None,
        pairs: Iterable[tuple[str, str]] | None = None,
    ) -> SparkConf:
        """Set one environment variable for the workers, or several.

        >>> SparkConf().setExecutorEnv("TZ", "UTC").get("spark.executorEnv.TZ")
        'UTC'
        """
        if (key is None) == (pairs is None):
            raise UsageError("setExecutorEnv takes either a key and a value, or pairs")
        given = [(key, value)] if pairs is None else pairs
        return self.setAll((f"spark.executorEnv.{name}", text) for name, text in given)

    @overload
    def get(self, key: str, defaultValue: None = None) -> str | None: ...
    @overload
    def get(self, key: str, defaultValue: str) -> str: ...
    def get(self, key: str, defaultValue: str | None = None) -> str | None:
        """A value, or the default if it is not set.

        >>> SparkConf().get("colour", "blue")
        'blue'
        """
        return self._values.get(key, defaultValue)

    def getAll(self) -> list[tuple[str, str]]:
        """Every name with its value.

        >>> SparkConf(False).set("a", 1).getAll()
        [('a', '1')]
        """
        return list(self._values.items())

    def contains(self, key: str) -> bool:
        """Whether a value is set.

        >>> SparkConf().contains("colour")
        False
        """
        return key in self._values

    def toDebugString(self) -> str:
        """The settings, one a line, in order of name.

        >>> print(SparkConf(False).set("b", 2).set("a", 1).toDebugString())
        a=1
        b=2
        """
        return "\n".join(f"{key}={value}" for key, value in sorted(self._values.items()))
