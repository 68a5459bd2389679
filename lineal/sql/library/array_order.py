"""Putting the items of an array in order."""

import numpy as np
import pyarrow as pa

from lineal.sql.errors import SparkRuntimeException
from lineal.sql.library.arrays import check_orderable
from lineal.sql.library.comparison import sort_key
from lineal.sql.library.higher_order import VARIABLE, check_arity
from lineal.sql.library.randomness import seed_of
from lineal.sql.library.registry import function
from lineal.sql.library.site import Callback, Site
from lineal.sql.library.structures import array_type
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import VOLATILE, Expr, Literal
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t

# Spark's name for the result spells out the comparator that it uses by default.
_USUAL_COMPARATOR = (
    "lambdafunction((IF(((# IS NULL) AND (# IS NULL)), 0, (IF((# IS NULL), 1, (IF((# IS NULL), -1, "
    "(IF((# < #), -1, (IF((# > #), 1, 0)))))))))), #, #)"
).replace("#", VARIABLE)


def sorted_items(site: Site, col: Expr, direction: str, nulls: str) -> Expr:
    check_orderable(site, col)
    order = f"'{direction}', 'NULLS {nulls}'"
    # The kernel's sort would give back a negative zero without its sign.
    if not isinstance(array_type(col).elementType, (*k.NESTED, *k.FLOATING)):
        return site.native(f"list_sort({{0}}, {order})", col.type, col)

    def by_keys(items: Expr) -> Expr:
        keys = site.each(items, lambda x: sort_key(site, x))
        code = f"list_select({{0}}, list_grade_up({{1}}, {order}))"
        return site.native(code, col.type, items, keys)

    return site.let(col, by_keys)


@function("sort_array", "col: array, asc: const boolean = True")
def _sort_array(site: Site, col: Expr, asc: Literal) -> Expr:
    """The items in order. A null is less than all else."""
    if asc.value is None:
        return Literal(None, col.type)
    return sorted_items(site, col, *(("ASC", "FIRST") if asc.value else ("DESC", "LAST")))


@function("array_sort", "col: array, comparator: lambda = ?")
def _array_sort(site: Site, col: Expr, comparator: Callback | None) -> Expr:
    """The items in order with nulls last, or as a comparator that gives -1, 0 or 1 has them."""
    if comparator is None:
        site.labels.append(_USUAL_COMPARATOR)
        return sorted_items(site, col, "ASC", "LAST")
    check_arity(site, comparator, 2)
    item = array_type(col).elementType, array_type(col).containsNull
    compare = site.lambda_of(comparator.body, item, item)
    if compare.type != k.INT:
        shown = k.type_sql(compare.type)
        raise site.mismatch(
            f"the comparator must give an INT, not {shown}", "UNEXPECTED_RETURN_TYPE"
        )
    failure = raising(SparkRuntimeException, "'[COMPARATOR_RETURNS_NULL] The comparator gave null'")
    # The kernel cannot sort by a lambda, so each item counts those that go before it. As in a
    # stable sort, the only question is whether the later of two is less than the earlier.
    swapped = f"coalesce(invoke({{1}}, a[greatest(i, j)], a[least(i, j)]), {failure}) < 0"
    precedes = f"CASE WHEN i <> j THEN ({swapped}) = (j > i) END"
    before = f"list_filter(range(1, len(a) + 1), lambda j: {precedes})"
    ranks = f"list_transform(range(1, len(a) + 1), lambda i: len({before}))"
    code = f"invoke(lambda a: list_select(a, list_grade_up({ranks})), {{0}})"
    return site.native(code, col.type, col, compare, nullable=col.nullable)


class _Permutations:
    """For each length, the places from 1 in a random order, drawn as Spark draws them."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    def start(self, partition: int) -> None:
        words = divmod((self.seed + partition) % (1 << 64), 1 << 32)
        self.twister = np.random.RandomState(list(words))

    def __call__(self, lengths: pa.Array) -> pa.Array:
        sizes = lengths.fill_null(0).to_numpy()
        offsets = np.concatenate([[0], sizes.cumsum()])
        starts = np.repeat(offsets[:-1], sizes)
        places = np.arange(len(starts)) - starts + 1
        bits = (
            self.twister.randint(1 << 32, size=len(starts), dtype=np.uint32).astype(np.int64) >> 1
        )
        drawn = np.where(places & (places - 1), bits % places, places * bits >> 31)
        result = places.tolist()
        for at, other in enumerate((starts + drawn).tolist()):
            result[at], result[other] = result[other], result[at]
        return pa.ListArray.from_arrays(offsets.astype(np.int32), pa.array(result, pa.int64()))


@function("shuffle", "col: array, seed: const int|long = ?")
def _shuffle(site: Site, col: Expr, seed: Literal | None) -> Expr:
    """The items in a random order."""
    del site.labels[1:]
    draw = _Permutations(seed_of(seed))

    def shuffled(items: Expr) -> Expr:
        length = site.native("len({0})", k.LONG, items)
        places = site.per_batch(draw, t.ArrayType(k.LONG), length, traits=VOLATILE)
        return site.native("list_select({0}, {1})", col.type, items, places)

    return site.let(col, shuffled)
