"""The conditions that divide a table among tasks. Ranges leave out no row, whatever the bounds."""

import json
from datetime import UTC, date, datetime, tzinfo
from fractions import Fraction
from itertools import pairwise
from typing import Any

from lineal.sql.connectors.jdbc.columns import Column
from lineal.sql.connectors.jdbc.database import Database, unquoted
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.types import datatypes as t
from lineal.types.arrow import find_name
from lineal.types.zones import parse_zone, to_clock, to_micros


class Partitioning:
    def __init__(self, options: Options) -> None:
        self.column = options.text("partitionColumn")
        self.count = options.number("numPartitions", least=1)
        self._bounds = options.text("lowerBound"), options.text("upperBound")
        self._predicates = options.text("predicates")
        if (self.column or any(self._bounds)) and not all([self.column, self.count, *self._bounds]):
            raise IllegalArgumentException(
                "Give all of `partitionColumn`, `lowerBound`, `upperBound` and `numPartitions`"
            )
        if self.column and self._predicates:
            raise IllegalArgumentException("Give `partitionColumn` or `predicates`, and not both")

    def conditions(self, db: Database, columns: dict[str, Column], zone: str) -> list[str | None]:
        """One for each partition. `zone` is the session's, which bounds are in."""
        if self._predicates:
            return list(json.loads(self._predicates))
        if not self.column:
            return [None]
        if (found := find_name(unquoted(self.column), columns)) is None:
            raise AnalysisException(f"The partition column `{self.column}` is not in {[*columns]}")
        column = columns[found]
        if not isinstance(column.kind, t.NumericType | t.DatetimeType):
            raise AnalysisException(
                f"The partition column `{found}` must be a number, a date or a timestamp, "
                f"and not {column.kind.simpleString()}"
            )
        clock = parse_zone(zone) if isinstance(column.kind, t.TimestampType) else UTC
        low, high = (_number(each.strip(), column.kind, clock) for each in self._bounds)
        if low > high:
            raise IllegalArgumentException("`lowerBound` must not be above `upperBound`")
        cuts = [db.literal(_value(x, column.kind), column) for x in _cuts(low, high, self.count)]
        if not cuts:
            return [None]
        left = column.compared.format(db.quote(column.name))
        first = f"{left} < {cuts[0]} OR {left} IS NULL"
        if db.is_nan and isinstance(column.kind, t.FloatType | t.DoubleType):
            first += f" OR {db.is_nan.format(left)}"
        return [
            first,
            *(f"{left} >= {start} AND {left} < {end}" for start, end in pairwise(cuts)),
            f"{left} >= {cuts[-1]}",
        ]


def _cuts(low: int, high: int, count: int) -> list[int]:
    """Equal strides. What is left over goes to the first partition and the last."""
    if (count := min(count, high - low)) <= 1:
        return []
    # Spark divides each bound to 18 places, which decides where an odd remainder goes.
    stride, part = divmod(round(Fraction(high, count), 18) - round(Fraction(low, count), 18), 1)
    start = low + (part * count + 1) // 2
    return [start + stride * n for n in range(1, count)]


def _number(text: str, kind: t.DataType, zone: tzinfo) -> int:
    try:
        if isinstance(kind, t.NumericType):
            return int(text)
        moment = datetime.fromisoformat(text)
    except ValueError:
        what = "a whole number" if isinstance(kind, t.NumericType) else "an ISO date or time"
        raise IllegalArgumentException(f"The bound {text!r} must be {what}") from None
    return moment.toordinal() if isinstance(kind, t.DateType) else to_micros(moment, zone)


def _value(number: int, kind: t.DataType) -> Any:
    if isinstance(kind, t.NumericType):
        return number
    if isinstance(kind, t.DateType):
        return date.fromordinal(number)
    moment = to_clock(number, UTC)
    return moment if isinstance(kind, t.TimestampType) else moment.replace(tzinfo=None)
