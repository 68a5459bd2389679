"""Putting the items of an array in order."""

from lineal.sql.library.arrays import check_orderable
from lineal.sql.library.comparison import sort_key
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_type
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal


def sorted_items(site: Site, col: Expr, direction: str, nulls: str) -> Expr:
    check_orderable(site, col)
    order = f"'{direction}', 'NULLS {nulls}'"
    if not isinstance(array_type(col).elementType, k.NESTED):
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
