"""What a dialect tells the rest of the connector about a column."""

from dataclasses import dataclass
from enum import Enum, auto

import pyarrow as pa

from lineal.types import datatypes as t
from lineal.types.arrow import from_arrow


class Match(Enum):
    """How far the database's tests of a column agree with Spark's tests of what is read."""

    NEVER = auto()
    NULLS = auto()  # only on which values are null
    NEAR = auto()  # on order, given a margin for a time zone or for a number's last digits
    EXACT = auto()
    TEXT = auto()  # equal strings are equal, but so may others be, and the order is a collation's


@dataclass(frozen=True)
class Column:
    """`fetch` and `compared` are SQL, with `{0}` for the quoted name."""

    name: str
    native: str  # its type, as the database spells it
    holds: pa.DataType  # what a value must become to be written; the null type if any will do
    match: Match = Match.NULLS
    fetch: str = "{0}"
    read_as: t.DataType | None = None  # where that does not follow from `holds`
    compared: str = "{0}"
    digits: int = 6  # of a second, where the dialect must know

    @property
    def kind(self) -> t.DataType:
        """A time with no zone is still TIMESTAMP_NTZ here."""
        return self.read_as or from_arrow(self.holds)


def decimal_types(precision: int, scale: int) -> tuple[pa.DataType, t.DecimalType]:
    """What such a column holds, and Spark's type, which gives up the fraction's digits first."""
    if scale < 0 or precision > 76:  # beyond Arrow's types, so the database reads the text
        holds = pa.string()
    else:
        holds = (pa.decimal256 if precision > 38 else pa.decimal128)(max(precision, scale), scale)
    precision, scale = max(precision, scale, precision - scale), max(scale, 0)
    excess = max(precision - t.MAX_PRECISION, 0)
    return holds, t.DecimalType(precision - excess, max(scale - excess, 0))
