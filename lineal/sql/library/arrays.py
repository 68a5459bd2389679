"""Functions of arrays."""

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.types import datatypes as t


@function("size cardinality", "col: array|map")
def _size(site: Site, col: Expr) -> Expr:
    """How many items or entries there are. Of a null it is null, or -1 without ANSI mode."""
    code = "len({0})" if isinstance(col.type, t.ArrayType) else "cardinality({0})"
    if site.settings.ansi:
        return site.native(code, k.INT, col)
    return site.native(f"coalesce(CAST({code} AS INTEGER), -1)", k.INT, col, nullable=False)
