"""`spark.conf`."""

from typing import Any

from lineal.context.core import SparkContext
from lineal.sql.errors import SparkNoSuchElementException
from lineal.sql.settings import Settings, default_of, settings_of


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


class RuntimeConfig:
    """A session's settings. Those of the engine were fixed when its context started."""

    def __init__(self, context: SparkContext) -> None:
        self._values, self._engine = dict(context.getConf().getAll()), context._engine
        self._read: Settings | None = None

    def set(self, key: str, value: Any) -> None:
        """Change a setting for the queries that follow.

        >>> spark.conf.set("spark.sql.shuffle.partitions", 4)
        >>> spark.conf.get("spark.sql.shuffle.partitions")
        '4'
        """
        values = self._values | {key: as_text(value)}
        if key.startswith("spark.sql."):
            self._read = settings_of(values)  # which refuses a bad value
        self._values = values

    def get(self, key: str, *fallback: str | None, **named: str | None) -> str | None:
        """A setting's value; or if it is not set, the `default` that is given, or else its own.

        >>> spark.conf.get("spark.sql.ansi.enabled"), spark.conf.get("colour", "none")
        ('true', 'none')
        """
        if key in self._values or fallback or named:
            return self._values.get(key, *fallback, *named.values())
        if (value := default_of(key)) is None:
            raise SparkNoSuchElementException(f"[SQL_CONF_NOT_FOUND] There is no setting {key!r}")
        return value

    def unset(self, key: str) -> None:
        """Go back to a setting's default.

        >>> spark.conf.unset("spark.sql.shuffle.partitions")
        """
        self._values.pop(key, None)
        self._read = None

    def isModifiable(self, key: str) -> bool:
        """Whether setting it now has any effect.

        >>> spark.conf.isModifiable("spark.master")
        False
        """
        return default_of(key) is not None

    @property
    def getAll(self) -> dict[str, str]:
        """All that are set.

        >>> spark.conf.getAll["spark.app.name"]
        'tests'
        """
        return dict(self._values)

    @property
    def _settings(self) -> Settings:
        self._read = self._read or settings_of(self._values)
        now = self._engine.parallelism, self._engine.on_cluster  # a cluster's size changes
        if now != (self._read.parallelism, self._read.on_cluster):
            self._read = self._read._replace(parallelism=now[0], on_cluster=now[1])
        return self._read
