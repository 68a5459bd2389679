"""Casts that are written as functions."""

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.to_text import as_text
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import coalesce
from lineal.sql.plans.types import STRING
from lineal.types.datatypes import DataType

_TYPES = (
    "boolean tinyint smallint int bigint float double decimal binary string date time timestamp"
)


@function(_TYPES, "col: any", in_python=False, label="{0}")
def _convert(site: Site, col: Expr) -> Expr:
    return site.cast(col, DataType.fromDDL(site.name))


@function("typeof", "col: any")
def _typeof(site: Site, col: Expr) -> Expr:
    """The name of the argument's type."""
    return Literal(col.type.simpleString(), STRING)


@function("#shown", "col: any")
def _shown(site: Site, col: Expr) -> Expr:
    return coalesce(as_text(site, col, shown=True), Literal("NULL", STRING))
