"""Ben-Haim and Tom-Tov's streaming histogram, with Spark's choices where bins are equally near."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise

from lineal.sql.library.collecting import in_order
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, struct_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.types import datatypes as t

_SEED = 31183
_MULTIPLIER, _STATE_BITS = 0x5DEECE66D, 48


@function(
    "histogram_numeric", "col: numeric|date|timestamp|timestamp_ntz|interval, nBins: const int"
)
def _histogram(site: Site, col: Expr, bins: Literal) -> Expr:
    """The centre `x` and the height `y` of each of at most `nBins` bins of uneven width."""
    if bins.value is None:
        raise site.mismatch("`nBins` cannot be null", "UNEXPECTED_NULL")
    if bins.value < 2:
        raise site.mismatch("`nBins` must be at least 2", "VALUE_OUT_OF_RANGE")
    kind, there, back = col.type, "{0}", "trunc({0})"
    if kind == k.DATE:
        there, back = "({0} - DATE '1970-01-01')", "make_date(CAST(trunc({0}) AS INTEGER))"
    elif isinstance(kind, k.MOMENTS):
        there, back = "epoch_us({0})", "make_timestamp(CAST(trunc({0}) AS BIGINT))"
    elif isinstance(kind, (*k.FLOATING, t.DecimalType)):
        back = "{0}"
    values = in_order(site, site.native(there, k.DOUBLE, col))
    doubles, row = (t.StructType.of([("x", each), ("y", k.DOUBLE)]) for each in (k.DOUBLE, kind))
    found = site.per_row(_bins, t.ArrayType(doubles), values, bins)
    typed = site.each(
        found, lambda x: struct_of([site.native(back, kind, field_of(x, 0)), field_of(x, 1)], row)
    )
    return site.native("{0}", t.ArrayType(row), typed)


def _bins(values: list[float], most: int) -> list[tuple[float, float]]:
    centres: list[float] = []
    heights: list[float] = []
    draws = _java_doubles(_SEED)
    for value in values:
        at = bisect_left(centres, value)
        if at < len(centres) and centres[at] == value:
            heights[at] += 1
            continue
        centres.insert(at, value)
        heights.insert(at, 1.0)
        if len(centres) > most:
            at = _narrowest_gap(centres, draws)
            centre, height = centres.pop(at + 1), heights.pop(at + 1)
            total = heights[at] + height
            centres[at] = centres[at] * (heights[at] / total) + centre / total * height
            heights[at] = total
    return list(zip(centres, heights))


def _narrowest_gap(centres: list[float], draws: Iterator[float]) -> int:
    first, *gaps = (b - a for a, b in pairwise(centres))
    least, place, ties = first, 0, 1
    for at, gap in enumerate(gaps, 1):
        if gap < least:
            least, place, ties = gap, at, 1
        elif gap == least and next(draws) <= 1 / (ties := ties + 1):
            place = at
    return place


def _java_doubles(seed: int) -> Iterator[float]:
    """What `java.util.Random.nextDouble` gives."""
    state = seed ^ _MULTIPLIER
    while True:
        high = (state * _MULTIPLIER + 11) % (1 << _STATE_BITS)
        state = (high * _MULTIPLIER + 11) % (1 << _STATE_BITS)
        yield ((high >> 22 << 27) + (state >> 21)) / (1 << 53)
