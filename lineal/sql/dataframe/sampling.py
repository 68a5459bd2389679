"""The methods of `DataFrame` that choose rows at random."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from lineal.sql.column import Column, as_column, as_value
from lineal.sql.errors import IllegalArgumentException, PySparkTypeError, PySparkValueError
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.types import is_orderable
from lineal.sql.rewrites import sampling
from lineal.sql.rewrites.spelling import pinned

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def sample(
    self: DataFrame,
    withReplacement: float | bool | None = None,
    fraction: float | None = None,
    seed: int | None = None,
) -> DataFrame:
    """About a fraction of its rows. `withReplacement` may be left out, as in `sample(0.1, 7)`."""
    if isinstance(withReplacement, float):
        seed = seed if fraction is None else int(fraction)
        withReplacement, fraction = False, withReplacement
    if not isinstance(withReplacement, bool | None) or not isinstance(fraction, float):
        raise PySparkTypeError(
            "[NOT_EXPECTED_TYPE] sample takes [withReplacement: bool,] fraction: float[, seed: int]"
        )
    return self._next(sampling.sample(self._node, fraction, seed, bool(withReplacement)))


def sampleBy(
    self: DataFrame, col: Column | str, fractions: Mapping[Any, float], seed: int | None = None
) -> DataFrame:
    """About a fraction of the rows with each value of a column, and none with other values."""
    if not isinstance(fractions, Mapping):
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] fractions is a dict, not {fractions!r}")
    if not all(0 <= each <= 1 for each in fractions.values()):
        raise IllegalArgumentException(f"Each fraction is from 0 to 1, unlike in {fractions}")
    stratum, branches = as_column(col), [as_value(False), as_value(0.0)]
    for key, fraction in fractions.items():
        branches += s.apply("=", stratum, as_value(key)), as_value(float(fraction))
    share = s.apply("case", *branches, as_value(0.0))
    return self._next(sampling.drawn_between(self._node, sampling.draw(seed), None, share))


def randomSplit(
    self: DataFrame, weights: Sequence[float], seed: int | None = None
) -> list[DataFrame]:
    """Its rows dealt to several DataFrames, in about these proportions."""
    if any(each < 0 for each in weights) or not (total := sum(weights)) > 0:
        raise PySparkValueError(f"[VALUE_NOT_POSITIVE] These cannot be weights: {weights}")
    # Each part draws the same numbers, so each must see the rows in the same order.
    keys = [each for each in pinned(self._node) if is_orderable(each.attribute.type)]
    rows = self._next(parsed.Sort(self._node, keys, whole=False)) if keys else self.cache()
    bounds, number = [0.0, *accumulate(each / total for each in weights)], sampling.draw(seed)
    return [
        self._next(sampling.drawn_between(rows._node, number, as_value(low), as_value(high)))
        for low, high in pairwise(bounds)
    ]
