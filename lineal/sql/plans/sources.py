"""What the compiler knows of the places that rows come from."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.rdd.base import BaseRDD
    from lineal.sql.kernel.inputs import Split
    from lineal.sql.state import SessionState


class ColumnStatistics(NamedTuple):
    distinct: float | None = None
    # The least and the greatest value, as `Literal` holds them, for numbers and dates.
    bounds: tuple[float, float] | None = None
    bytes: float | None = None  # of an average value


class Predicate(NamedTuple):
    """A condition that a source may use to skip rows. The query tests it again."""

    column: int
    # One of =, <, <=, >, >=, in, isnull, isnotnull. For a source that `takes_any_predicate`, also
    # <=>, startswith, endswith and contains, and any of them negated.
    operator: str
    values: tuple[Any, ...] = ()
    negated: bool = False


# In place of the number of a column: the name of the file that each row is from.
FILE = -1


class Request(NamedTuple):
    columns: Sequence[int]
    predicates: Sequence[Predicate] = ()
    limit: int | None = None  # how many rows of each partition are wanted at most


class Source(ABC):
    """Rows with a schema. A subclass gives them as splits, or else as an RDD."""

    name: str
    schema: StructType
    has_files = False
    takes_any_predicate = False
    location: str | None = None  # of a table: writing there makes what is cached of it stale
    qualifier: tuple[str, ...] = ()  # of a table: its catalog and its database

    def refresh(self, state: SessionState) -> None:  # noqa: B027
        """Before each query, for a table that may have changed. Sessions can share one."""

    def paths(self) -> list[str]:
        """Of its files, if it has any."""
        return []

    def is_native(self, request: Request) -> bool:
        """Whether one task can read it with many cores, which it cannot if that takes Python."""
        return False

    @abstractmethod
    def rows(self) -> float | None:
        """An estimate, if there is one."""

    def statistics(self, column: int) -> ColumnStatistics:
        return ColumnStatistics()

    def describe(self, request: Request) -> dict[str, str]:
        """What a plan shows of a scan."""
        return {}

    @abstractmethod
    def read(self, request: Request, whole: bool) -> Sequence[Split] | BaseRDD:
        """Batches in the kernel's types: one split for each partition, or one in all if `whole`."""
