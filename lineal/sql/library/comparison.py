"""Comparisons and the logical operators. NaN equals itself, and is greater than all else."""

from lineal.sql.kernel.types import sort_key_code
from lineal.sql.library.casts import exactly
from lineal.sql.library.coercion import common
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, named_struct
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.types import datatypes as t
from lineal.types.merging import as_decimal


def comparable(site: Site, first: Expr, *others: Expr) -> list[Expr]:
    """Values in the one type in which they are compared."""
    values = [first, *others]
    for column in (first, others[0]) if len(others) == 1 else (first,):
        # A column is left as it is where the literals can take its type, so that files can skip.
        if as_decimal(column.type) and not isinstance(column, Literal):
            same = [
                x if x is column else isinstance(x, Literal) and exactly(x, column.type)
                for x in values
            ]
            if all(same):
                return same  # type: ignore[return-value]
    if isinstance(first.type, t.StructType):
        values = [_named_like(site, each, first.type) for each in values]
    elif not site.settings.ansi and len(others) == 1:
        values = [_as_before_ansi(site, a, b.type) for a, b in (values, values[::-1])]
    kind = common([each.type for each in values], site.settings)
    if kind is None and all(k.same_shape(first.type, each.type) for each in others):
        kind = first.type
    if kind is None or not k.is_orderable(kind):
        shown = " and ".join(dict.fromkeys(k.type_sql(each.type) for each in values))
        problem = "BINARY_OP_DIFF_TYPES" if kind is None else "INVALID_ORDERING_TYPE"
        raise site.mismatch(f"cannot compare {shown}", problem)
    return [site.cast(each, kind) for each in values]


def _named_like(site: Site, value: Expr, kind: t.StructType) -> Expr:
    own = value.type
    if not isinstance(own, t.StructType) or own.names == kind.names or len(own) != len(kind):
        return value
    renamed = named_struct([(name, field_of(value, n)) for n, name in enumerate(kind.names)])
    return site.cast(value, renamed.type)


def _as_before_ansi(site: Site, value: Expr, other: t.DataType) -> Expr:
    if value.type == k.STRING and not isinstance(other, (*k.NESTED, t.NullType)):
        return site.cast(value, k.DOUBLE if isinstance(other, t.DecimalType) else other)
    if value.type == k.BOOLEAN and isinstance(other, t.NumericType):
        return site.cast(value, other)
    return value


@function("= < <= > >= <=>", "left: any, right: any")
def _compare(site: Site, left: Expr, right: Expr) -> Expr:
    symbol = site.name
    if site.label is None:
        site.label = f"({site.labels[0]} {symbol} {site.labels[1]})"
    return compared(site, symbol, left, right)


def compared(site: Site, symbol: str, left: Expr, right: Expr) -> Expr:
    a, b = comparable(site, left, right)
    if isinstance(a.type, k.NESTED) and symbol not in ("=", "<=>"):
        a, b = sort_key(site, a), sort_key(site, b)
    return logic.compare(symbol, a, b)


def sort_key(site: Site, value: Expr) -> Expr:
    """A value whose order in the kernel is Spark's, where a null inside a container comes first."""
    if not isinstance(value.type, k.NESTED):
        return value
    key = sort_key_code([("{0}", value.type, "ASC NULLS FIRST")])
    return site.native(
        f"CASE WHEN {{0}} IS NOT NULL THEN {key} END", k.BINARY, value, name="sortkey", text="{0}"
    )


@function("equal_null", "col1: any, col2: any")
def _equal_null(site: Site, left: Expr, right: Expr) -> Expr:
    """Whether two values are equal or both null."""
    return compared(site, "<=>", left, right)


@function("between", "col: any, low: any, high: any", in_python=False)
def _between(site: Site, col: Expr, low: Expr, high: Expr) -> Expr:
    def within(x: Expr) -> Expr:
        return logic.all_of([compared(site, ">=", x, low), compared(site, "<=", x, high)])

    return site.let(col, within) if col.traits else within(col)


@function("in", "col: any, *values: any", in_python=False)
def _in(site: Site, col: Expr, *values: Expr) -> Expr:
    site.label = f"({site.labels[0]} IN ({', '.join(site.labels[1:])}))"
    if not values:
        return logic.FALSE
    value, *choices = comparable(site, col, *values)
    return logic.is_in(value, choices)


@function("and or", "*conditions: boolean", in_python=False)
def _connect(site: Site, *conditions: Expr) -> Expr:
    first, *rest = site.labels
    site.label = "(" * len(rest) + first + "".join([f" {site.name.upper()} {x})" for x in rest])
    return (logic.all_of if site.name == "and" else logic.any_of)(conditions)


@function("not", "col: boolean", in_python=False, label="(NOT {0})")
def _not(site: Site, col: Expr) -> Expr:
    return logic.negation(col)


@function("isnull", "col: any", label="({0} IS NULL)")
def _isnull(site: Site, col: Expr) -> Expr:
    """Whether a value is null."""
    return logic.is_null(col)


@function("isnotnull", "col: any", label="({0} IS NOT NULL)")
def _isnotnull(site: Site, col: Expr) -> Expr:
    """Whether a value is not null."""
    return logic.is_not_null(col)


@function("isnan", "col: double|float")
def _isnan(site: Site, col: Expr) -> Expr:
    """Whether a number is NaN. A null is not."""
    return site.native("coalesce(isnan({0}), false)", k.BOOLEAN, col, nullable=False)
