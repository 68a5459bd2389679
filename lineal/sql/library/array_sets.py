"""Arrays as sets. A null is a value like any other, and items stay in the order they first come."""

from lineal.sql.library.arrays import check_orderable, item_type, with_items
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_type, without_negative_zeros
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.types import datatypes as t

# Searching from the start for each item is quadratic, so a longer array is sorted.
_LONGEST_SEARCHED = 200


def _new_items(array: str, skipped: str = "0") -> str:
    """Code for the items that equal no earlier one, but for those among the first `skipped`."""
    searched = f"list_filter(a, lambda x, i: i > {skipped} AND list_position(a, x) = i)"
    pairs = "list_sort(list_transform(a, lambda x, i: struct_pack(item := x, place := i)))"
    is_first = f"p.place > {skipped} AND (i = 1 OR p.item IS DISTINCT FROM s[i - 1].item)"
    places = f"list_transform(list_filter(s, lambda p, i: {is_first}), lambda p: p.place)"
    by_sorting = f"list_select(a, list_sort(invoke(lambda s: {places}, {pairs})))"
    either = f"CASE WHEN len(a) > {_LONGEST_SEARCHED} THEN {by_sorting} ELSE {searched} END"
    return f"invoke(lambda a: {either}, {array})"


def _alike(site: Site, a: Expr, b: Expr) -> list[Expr]:
    kind = item_type(site, array_type(a).elementType, array_type(b).elementType)
    check_orderable(site, a)
    return [without_negative_zeros(with_items(site, each, kind)) for each in (a, b)]


def _of_both(site: Site, code: str, a: Expr, b: Expr, has_nulls: bool) -> Expr:
    code = f"CASE WHEN l IS NOT NULL AND r IS NOT NULL THEN {code} END"
    code = f"invoke(lambda l, r: {code}, {{0}}, {{1}})"
    return site.native(code, t.ArrayType(array_type(a).elementType, has_nulls), a, b)


def _without(left: str, right: str) -> str:
    return f"invoke(lambda o: {_new_items(f'list_concat(o, {left})', 'len(o)')}, {right})"


@function("array_distinct", "col: array")
def distinct(site: Site, col: Expr) -> Expr:
    """Each item once."""
    check_orderable(site, col)
    return site.native(_new_items("{0}"), col.type, without_negative_zeros(col))


@function("array_union", "col1: array, col2: array")
def union(site: Site, col1: Expr, col2: Expr) -> Expr:
    """The items that are in either array, each once."""
    has_nulls = array_type(col1).containsNull or array_type(col2).containsNull
    a, b = _alike(site, col1, col2)
    return _of_both(site, _new_items("list_concat(l, r)"), a, b, has_nulls)


@function("array_except", "col1: array, col2: array")
def _except(site: Site, col1: Expr, col2: Expr) -> Expr:
    """The items of the first array that are not in the second, each once."""
    a, b = _alike(site, col1, col2)
    return _of_both(site, _without("l", "r"), a, b, array_type(a).containsNull)


@function("array_intersect", "col1: array, col2: array")
def _intersect(site: Site, col1: Expr, col2: Expr) -> Expr:
    """The items that are in both arrays, each once."""
    has_nulls = array_type(col1).containsNull and array_type(col2).containsNull
    searched = "list_filter(l, lambda x, i: list_position(r, x) > 0 AND list_position(l, x) = i)"
    short = f"len(l) + len(r) <= {_LONGEST_SEARCHED}"
    code = f"CASE WHEN {short} THEN {searched} ELSE {_without('l', _without('l', 'r'))} END"
    a, b = _alike(site, col1, col2)
    return _of_both(site, code, a, b, has_nulls)


@function("arrays_overlap", "a1: array, a2: array")
def _overlap(site: Site, a1: Expr, a2: Expr) -> Expr:
    """Whether two arrays share an item. It is null if only a null could be that item."""
    a, b = _alike(site, a1, a2)
    certain = (
        "least(len({0}), len({1})) = 0 OR list_count({0}) + list_count({1}) = len({0}) + len({1})"
    )
    code = (
        "CASE WHEN {0} IS NULL OR {1} IS NULL THEN NULL WHEN list_has_any({0}, {1}) THEN true "
        f"WHEN {certain} THEN false END"
    )
    nullable = any(each.nullable or array_type(each).containsNull for each in (a, b))
    return site.native(code, k.BOOLEAN, a, b, nullable=nullable)
