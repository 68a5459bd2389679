"""Aggregates that keep the values of a group, as an array or as one text."""

from collections.abc import Sequence

from lineal.sql.errors import AnalysisException
from lineal.sql.library.aggregates import gathered
from lineal.sql.library.array_editing import compact
from lineal.sql.library.array_order import sorted_items
from lineal.sql.library.array_sets import distinct
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of, array_type, without_negative_zeros
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import ORDERED, Expr, Literal, Ordering, Reduction
from lineal.types import datatypes as t

_LIST = Reduction("collect_list", "list", traits=ORDERED)


def in_order(site: Site, col: Expr, order: Sequence[Expr] = (), nulls: bool = False) -> Expr:
    """The values in the order of their rows. Where there are none it is null."""
    kind, where = t.ArrayType(col.type, nulls), None if nulls else logic.is_not_null(col)
    return site.aggregate(_LIST, kind, col, where=where, order=order)


def _or_empty(site: Site, array: Expr) -> Expr:
    return logic.coalesce(array, site.cast(array_of([]), array.type))


def _keeps_nulls(site: Site) -> bool:
    """Whether the call says RESPECT NULLS, which then shows in its name."""
    name = "collect_list" if site.name == "array_agg" else site.name
    site.label = f"{name}({'DISTINCT ' * site.distinct}{site.labels[0]})"
    site.label += " RESPECT NULLS" * site.respect_nulls
    site.ignore_nulls = False
    return site.respect_nulls


@function("collect_list array_agg", "col: any")
def _collect_list(site: Site, col: Expr) -> Expr:
    """The values that are not null, as an array."""
    nulls = _keeps_nulls(site)
    return _or_empty(site, in_order(site, col, nulls=nulls))


@function("collect_set", "col: any")
def _collect_set(site: Site, col: Expr) -> Expr:
    """The different values that are not null, as an array."""
    if any(isinstance(each, t.MapType) for each in k.all_types(col.type)):
        raise site.mismatch("a set cannot hold maps", "UNSUPPORTED_INPUT_TYPE")
    nulls = _keeps_nulls(site)
    site.distinct = True
    found = without_negative_zeros(
        in_order(site, col, nulls=True) if nulls else gathered(site, col)
    )
    # Any order would be right. This one is repeatable, but a window would pay for it on each row.
    if not site.over and k.is_orderable(col.type):
        found = sorted_items(site, found, "ASC", "FIRST")
    return _or_empty(site, found)


@function("collect_union", "col: array")
def _collect_union(site: Site, col: Expr) -> Expr:
    """The different items of all the arrays, but for nulls."""
    nulls = _keeps_nulls(site)
    site.distinct = True
    items = site.native(
        "flatten({0})", t.ArrayType(array_type(col).elementType), gathered(site, col)
    )
    return _or_empty(site, distinct(site, items if nulls else compact(site, items)))


_JOINED = "col: any, delimiter: const any = None"


@function("listagg string_agg py:listagg_distinct py:string_agg_distinct", _JOINED)
def _listagg(site: Site, col: Expr, delimiter: Literal) -> Expr:
    """The texts or bytes that are not null, joined by a delimiter; with `_distinct`, each once."""
    once, order = site.distinct or site.name.endswith("_distinct"), site.order
    name = "listagg" if order else site.name.removesuffix("_distinct")
    site.label = f"{name}({'DISTINCT ' * once}{', '.join(site.labels)})"
    if order:
        keys = [
            f"{name} {x.direction}"
            for name, x in zip(site.order_labels, order)
            if isinstance(x, Ordering)
        ]
        site.label += f" WITHIN GROUP (ORDER BY {', '.join(keys)})"
    if once and any(each.children[0] != col for each in order):
        raise AnalysisException(
            "[INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT] "
            f"With DISTINCT, `{site.name}` can be ordered only by the value that it joins"
        )
    site.distinct, site.order = False, ()
    value = site.expect(col, "string", "binary", what="`col`")
    if delimiter.type not in (k.NULL, value.type):
        raise site.mismatch("the values and the delimiter must have one type", "DATA_DIFF_TYPES")
    text, is_binary = delimiter.value or "", value.type == k.BINARY
    if is_binary:  # the kernel joins only text
        value, text = site.native("hex({0})", k.STRING, value), (delimiter.value or b"").hex()
    values = in_order(site, value, order)
    joined = site.apply(
        "array_join", distinct(site, values) if once else values, Literal(text, k.STRING)
    )
    return site.native("unhex({0})", k.BINARY, joined) if is_binary else joined
