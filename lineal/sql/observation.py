"""`Observation`: aggregates of a DataFrame's rows, taken when an action first uses them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lineal.sql.errors import PySparkAssertionError, PySparkTypeError, PySparkValueError

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame


class Observation:
    """Given to `DataFrame.observe`. Its aggregates take a pass of their own over all the rows.

    >>> from lineal.sql import functions as F
    >>> seen = Observation()
    >>> spark.range(5).observe(seen, F.max("id").alias("last")).count(), seen.get
    (5, {'last': 4})
    """

    def __init__(self, name: str | None = None) -> None:
        if not isinstance(name, str | None):
            raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] A name is a string, not {name!r}")
        if name == "":
            raise PySparkValueError("[VALUE_NOT_NON_EMPTY_STR] A name cannot be empty")
        self._metrics: DataFrame | None = None
        self._values: dict[str, Any] | None = None

    @property
    def get(self) -> dict[str, Any]:
        """Each aggregate by its name."""
        if self._values is None:
            raise PySparkAssertionError(
                "[NO_OBSERVE_BEFORE_GET] Give the Observation to observe(), and run an action first"
            )
        return self._values

    def _attach(self, metrics: DataFrame) -> None:
        if self._metrics is not None:
            raise PySparkAssertionError("[REUSE_OBSERVATION] An Observation serves only once")
        self._metrics = metrics

    def _measure(self) -> None:
        assert self._metrics is not None
        self._values = self._metrics.collect()[0].asDict()
