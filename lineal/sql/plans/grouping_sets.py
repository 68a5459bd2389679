"""The grouping sets that CUBE and ROLLUP stand for, as positions among their keys."""

from collections.abc import Sequence
from itertools import compress, product

from lineal.sql.errors import AnalysisException

MOST_SETS = 4096


def cube(count: int) -> list[Sequence[int]]:
    check_count(2**count)
    return [list(compress(range(count), chosen)) for chosen in product((1, 0), repeat=count)]


def rollup(count: int) -> list[Sequence[int]]:
    return [range(size) for size in reversed(range(count + 1))]


def check_count(sets: int) -> None:
    if sets > MOST_SETS:
        raise AnalysisException(
            f"[GROUPING_SIZE_LIMIT_EXCEEDED] There are more than {MOST_SETS} grouping sets"
        )
