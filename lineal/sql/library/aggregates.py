"""The common aggregates. Each is an expression over reductions, so any can be windowed."""

from decimal import Decimal
from fractions import Fraction

from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.sql.kernel.expressions import literal_code
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library import decimals
from lineal.sql.library.casts import wrapped
from lineal.sql.library.comparison import sort_key
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, named_struct
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import ORDERED, Expr, Literal, Ordering, Reduction
from lineal.types import datatypes as t

_LARGEST_DEVIATION = 0.391
_SPARE_DIGITS = 10  # that a sum has beyond those of its decimals
_HALF = 10**19
_WHOLE = t.DecimalType(t.MAX_PRECISION, 0)
_SUM = Reduction("sum", "sum", merge="sum")


def gathered(site: Site, col: Expr) -> Expr:
    """The values that are not null, in any order. Where there are none it is null."""
    kind, reduction = t.ArrayType(col.type, False), Reduction("gather", "list")
    return site.aggregate(reduction, kind, col, where=logic.is_not_null(col))


def within_group(site: Site) -> tuple[Ordering, str]:
    """The one key of WITHIN GROUP, and its name."""
    keys, site.order = site.order, ()
    if len(keys) != 1:
        problem = "WRONG_NUM_ORDERINGS" if keys else "WITHIN_GROUP_MISSING"
        raise AnalysisException(
            f"[INVALID_WITHIN_GROUP_EXPRESSION.{problem}] "
            f"`{site.name}` needs WITHIN GROUP (ORDER BY ...) with one key"
        )
    assert isinstance(keys[0], Ordering)
    return keys[0], site.order_labels[0]


@function("count", "col: any, *cols: any")
def count(site: Site, *cols: Expr) -> Expr:
    """How many rows have no null among these values."""
    value, where = cols[0], None
    if len(cols) > 1:
        value = named_struct([("", each) for each in cols])
        where = logic.all_of(map(logic.is_not_null, cols))
    return site.aggregate(logic.COUNT, k.LONG, value, nullable=False, where=where)


@function("count_if", "col: boolean")
def _count_if(site: Site, col: Expr) -> Expr:
    """In how many rows a condition is true."""
    return site.aggregate(logic.COUNT, k.LONG, col, nullable=False, where=col)


@function("approx_count_distinct", "col: any, rsd: const double = ?")
@function("py:approxCountDistinct", "col: any, rsd: const double = ?")
def _count_distinct(site: Site, col: Expr, rsd: Literal | None) -> Expr:
    """How many different values there are. The count is exact, so it is within any `rsd`."""
    if rsd and not 0 < (rsd.value or 0) <= _LARGEST_DEVIATION:
        raise IllegalArgumentException(f"`rsd` must be above 0 and at most 0.39, not {rsd.value}")
    site.label = f"approx_count_distinct({'DISTINCT ' * site.distinct}{site.labels[0]})"
    site.distinct = True
    return count(site, col)


@function("sum", "col: numeric|interval")
def total(site: Site, col: Expr) -> Expr:
    """The sum of the values that are not null."""
    kind, reduction = col.type, _SUM
    if isinstance(kind, t.DecimalType):
        return _decimal_total(site, col, kind)
    if isinstance(kind, k.FLOATING):
        return site.aggregate(_SUM, k.DOUBLE, site.cast(col, k.DOUBLE))
    kind = k.LONG if isinstance(kind, t.IntegralType) else kind
    if site.mode == "try":
        exact = site.aggregate(_SUM, _WHOLE, col)
        return site.native(f"TRY_CAST({{0}} AS {kernel_type(kind)})", kind, exact)
    if site.mode == "legacy" and kind == k.LONG:
        reduction = reduction._replace(finish=wrapped("{0}", k.LONG))
    return site.aggregate(reduction, kind, col)


def _decimal_total(site: Site, col: Expr, given: t.DecimalType) -> Expr:
    kind = decimals.bounded(given.precision + _SPARE_DIGITS, given.scale)
    has_room = kind.precision == given.precision + _SPARE_DIGITS
    if has_room or site.mode == "ansi":
        return site.aggregate(_SUM, kind, col)
    # The kernel's overflow cannot be caught, so the rare values that risk it are summed in halves.
    most = Decimal(f"{'9' * (kind.precision - _SPARE_DIGITS)}e-{kind.scale}")
    large = f"abs({{0}}) > {literal_code(most, kind)}"
    digits = "CAST(replace(CAST({0} AS VARCHAR), '.', '') AS HUGEINT)"
    rare = site.native(f"CASE WHEN {large} THEN {{0}} END", given, col, nullable=True)

    def summed(split: str) -> Expr:
        def half(value: Expr) -> Expr:
            return site.native(f"({digits} {split} {_HALF})", _WHOLE, value)

        if site.distinct:  # different values may have equal halves
            return site.native("list_sum({0})", _WHOLE, site.each(gathered(site, rare), half))
        return site.aggregate(_SUM, _WHOLE, half(rare))

    usual = site.native(f"CASE WHEN {large} THEN 0 ELSE {{0}} END", kind, col)
    small, high, low = site.aggregate(_SUM, kind, usual), summed("//"), summed("%")
    whole = site.per_row(_recombined, kind, small, high, low, Literal(kind.scale, k.INT))
    return logic.case([(logic.is_null(high), small)], whole)


def _recombined(small: Decimal, high: Decimal, low: Decimal, scale: int) -> Decimal | None:
    digits = int(Fraction(small) * 10**scale) + int(high) * _HALF + int(low)
    return Decimal(f"{digits}e-{scale}") if abs(digits) < 10**t.MAX_PRECISION else None


@function("avg", "col: numeric|interval")
@function("mean", "col: numeric|interval", in_python=False)
@function("py:mean", "col: numeric|interval", label="avg({0})")
def average(site: Site, col: Expr) -> Expr:
    """The mean of the values that are not null."""
    kind = col.type
    if isinstance(kind, t.DecimalType):
        rows = site.native("nullif({0}, 0)", t.DecimalType(20, 0), count(site, col), text="{0}")
        result = decimals.bounded(kind.precision + 4, kind.scale + 4)
        return decimals.compute(site, "/", total(site, col), rows, result)
    if isinstance(kind, t.AnsiIntervalType):
        return site.apply("/", total(site, col), count(site, col))
    summed = site.aggregate(_SUM, k.DOUBLE, site.cast(col, k.DOUBLE) if kind == k.FLOAT else col)
    return site.native(
        "({0} / {1})", k.DOUBLE, summed, count(site, col), text="({0} / {1})", strict=True
    )


@function("try_sum try_avg", "col: numeric|interval")
def _attempt(site: Site, col: Expr) -> Expr:
    """The sum or the mean, or null if it overflows."""
    site.mode = "try"
    return (total if site.name == "try_sum" else average)(site, col)


@function("py:product", "col: double")
def _product(site: Site, col: Expr) -> Expr:
    """The product of the values that are not null."""
    return site.aggregate(Reduction("product", "product", merge="product"), k.DOUBLE, col)


@function("bit_and bit_or bit_xor", "col: integral")
def _bits(site: Site, col: Expr) -> Expr:
    """The bits that are set in all of the values, in any, or in an odd number of them."""
    return site.aggregate(Reduction(site.name, site.name, merge=site.name), col.type, col)


@function("min max", "col: orderable")
def _extreme(site: Site, col: Expr) -> Expr:
    """The least or greatest value that is not null."""
    name = site.name
    if isinstance(col.type, k.NESTED):
        return site.aggregate(Reduction(name, f"arg_{name}"), col.type, col, sort_key(site, col))
    return site.aggregate(Reduction(name, name, merge=name), col.type, col)


@function("first last", "col: any, ignorenulls: const boolean = ?")
@function("first_value last_value any_value", "col: any, ignoreNulls: const boolean = ?")
def _first_or_last(site: Site, col: Expr, ignore_nulls: Literal | None) -> Expr:
    """The value in the first or last row, or in the first or last that has one."""
    skips, site.ignore_nulls = site.ignore_nulls or (ignore_nulls and ignore_nulls.value), False
    del site.labels[1:]
    name = "last" if site.name.startswith("last") else "first"
    if site.over:
        reduction = Reduction(name, f"{name}_value", traits=ORDERED, ignore_nulls=bool(skips))
        return site.aggregate(reduction, col.type, col)
    # A part of a group that has no rows must not pass for a null. The kernel can skip such parts
    # only when it looks for the first, and a struct around each value tells them from a null.
    if name == "last":
        where = logic.is_not_null(col) if skips else None
        return site.aggregate(Reduction(name, name, traits=ORDERED), col.type, col, where=where)
    reduction = Reduction(name, "any_value", merge="any_value", traits=ORDERED)
    if skips or not col.nullable:
        return site.aggregate(reduction, col.type, col)
    boxed = named_struct([("value", col)])
    return field_of(site.aggregate(reduction, boxed.type, boxed), 0)


@function("bool_and every bool_or some", "col: boolean")
@function("any", "col: boolean", in_python=False)
def _all_or_any(site: Site, col: Expr) -> Expr:
    """Whether all, or any, of the values that are not null are true."""
    name = "bool_and" if site.name in ("bool_and", "every") else "bool_or"
    return site.aggregate(Reduction(name, name, merge=name), k.BOOLEAN, col)


@function("grouping", "col: any")
@function("grouping_id", "*cols: any")
def _grouping(site: Site, *cols: Expr) -> Expr:
    """A bit for each key, which is set in the rows of a cube or rollup that total over that key."""
    kind = k.BYTE if site.name == "grouping" else k.LONG
    # `analyzer.grouping` replaces it.
    return site.aggregate(Reduction("grouping", ""), kind, *cols, nullable=False)
