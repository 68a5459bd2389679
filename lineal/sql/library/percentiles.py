"""Percentiles. All are exact, which is within the bound that the approximate ones promise."""

from collections.abc import Callable

from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.sql.kernel.constants import evaluate_rows
from lineal.sql.library.aggregates import gathered, within_group
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of, named_struct
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal, Reduction
from lineal.types import datatypes as t

_ONCE = Literal(1, k.LONG)
_DISCRETE = "{0}[greatest(CAST(ceil(len({0}) * {1}) AS BIGINT), 1)]"
_Pick = Callable[[Literal], Expr]


def _shares(site: Site, percentage: Expr) -> list[Literal]:
    """The one or more shares that a constant asks for."""
    if not percentage.is_constant:
        raise site.mismatch("the percentage must be a constant", "NON_FOLDABLE_INPUT")
    if not isinstance(percentage.type, t.ArrayType):
        found = [site.constant(percentage).value]
    else:
        doubles = site.each(percentage, lambda x: site.expect(x, "double", what="a percentage"))
        found = evaluate_rows([[doubles]])[0][0].as_py()
    if found is None or None in found:
        raise site.mismatch("the percentage cannot be null", "UNEXPECTED_NULL")
    if not all(0 <= each <= 1 for each in found):
        raise site.mismatch("the percentage must be from 0 to 1", "VALUE_OUT_OF_RANGE")
    return [Literal(each, k.DOUBLE) for each in found]


def _at_each(site: Site, percentage: Expr, kind: t.DataType, rows: Expr, pick: _Pick) -> Expr:
    """What `pick` gives for a share, or for an array of them. It is null where `rows` is."""
    picked = [pick(each) for each in _shares(site, percentage)]
    if not isinstance(percentage.type, t.ArrayType):
        return picked[0]
    if not picked:
        return site.native("NULL", t.ArrayType(kind, False), rows)
    code = "CASE WHEN {0} IS NOT NULL THEN {1} END"
    return site.native(code, t.ArrayType(kind, False), rows, array_of(picked), nullable=True)


def _from_sorted(
    site: Site,
    values: Expr,
    percentage: Expr,
    kind: t.DataType,
    code: str,
    descending: bool = False,
) -> Expr:
    """`code` has a group's sorted values as `{0}`, and a share as `{1}`."""

    def pick(rows: Expr) -> Expr:
        return _at_each(site, percentage, kind, rows, lambda p: site.native(code, kind, rows, p))

    order = f"list_sort({{0}}, '{'DESC' if descending else 'ASC'}')"
    return site.let(site.native(order, values.type, values), pick)


def _in_frame(site: Site, name: str, col: Expr, share: Literal) -> Expr:
    """The kernel's own quantile, which does not sort a window's frame anew for each row."""
    return site.aggregate(Reduction(name, name), col.type, col, share)


def _interpolated(at: str, size: str) -> str:
    """Code for the value at share `{1}`, given code for the value of rank `#` from 0."""
    low, high = at.replace("#", "floor(p)"), at.replace("#", "ceil(p)")
    between = "CASE WHEN a = b THEN a ELSE (ceil(p) - p) * a + (p - floor(p)) * b END"
    return f"invoke(lambda p: invoke(lambda a, b: {between}, {low}, {high}), ({size} - 1) * {{1}})"


def _exact(site: Site, col: Expr, percentage: Expr, make: Callable[[Expr], Expr]) -> Expr:
    """`make` works on doubles. An interval is taken as one, and made an interval again."""
    if not isinstance(col.type, t.AnsiIntervalType):
        return make(site.cast(col, k.DOUBLE))
    found, kind = make(site.native("{0}", k.DOUBLE, col)), type(col.type)()
    if isinstance(percentage.type, t.ArrayType):
        return site.native(
            "list_transform({0}, lambda x: trunc(x))", t.ArrayType(kind, False), found
        )
    return site.native("trunc({0})", kind, found)


def _continuous(site: Site, col: Expr, percentage: Expr, descending: bool = False) -> Expr:
    def of_groups(value: Expr) -> Expr:
        code = _interpolated("{0}[CAST(# AS BIGINT) + 1]", "len({0})")
        values = gathered(site, value)
        return _from_sorted(site, values, percentage, k.DOUBLE, code, descending=descending)

    def of_frames(value: Expr) -> Expr:
        def pick(share: Literal) -> Expr:
            share = Literal(1 - share.value, k.DOUBLE) if descending else share
            both = [_in_frame(site, f"quantile_{x}", value, share) for x in ("cont", "disc")]
            # The kernel interpolates even between equal values, and may miss them by a rounding.
            code = "CASE WHEN abs({0} / {1} - 1) < 3e-16 THEN {1} ELSE {0} END"
            return site.native(code, k.DOUBLE, *both)

        return _at_each(site, percentage, k.DOUBLE, site.apply("min", value), pick)

    return _exact(site, col, percentage, of_frames if site.over else of_groups)


def _weighted(site: Site, value: Expr, percentage: Expr, frequency: Expr) -> Expr:
    negative = logic.raising(IllegalArgumentException, "'A frequency cannot be negative: ', {1}")
    code = (
        "CASE WHEN {0} IS NULL THEN NULL "
        f"WHEN {{1}} < 0 THEN {negative} WHEN {{1}} > 0 THEN {{2}} END"
    )
    pair = named_struct([("value", value), ("frequency", frequency)])
    pairs = gathered(site, site.native(code, pair.type, value, frequency, pair, nullable=True))

    def pick(rows: Expr) -> Expr:
        table = site.per_row(_cumulative, rows.type, rows)
        at = "list_filter({0}, lambda r: r.f1 > #)[1].f0"
        return _from_sorted(site, table, percentage, k.DOUBLE, _interpolated(at, "{0}[-1].f1"))

    return site.let(site.native("list_sort({0})", pairs.type, pairs), pick)


def _cumulative(pairs: list[tuple[float, int]]) -> list[tuple[float, int]]:
    total = 0
    return [(value, total := total + frequency) for value, frequency in pairs]


@function("percentile", "col: numeric|interval, percentage: double|array, frequency: integral = 1")
def _percentile(site: Site, col: Expr, percentage: Expr, frequency: Expr) -> Expr:
    """The value at a share of the way through the sorted values, or at each of several."""
    frequency = site.cast(frequency, k.LONG)
    if frequency == _ONCE:
        return _continuous(site, col, percentage)
    return _exact(site, col, percentage, lambda x: _weighted(site, x, percentage, frequency))


@function("median", "col: numeric|interval")
def _median(site: Site, col: Expr) -> Expr:
    """The middle value, or the mean of the two in the middle."""
    half = Literal(0.5, k.DOUBLE)
    return _exact(site, col, half, lambda x: _in_frame(site, "quantile_cont", x, half))


@function("percentile_cont percentile_disc", "percentage: double|array", in_python=False)
def _ordered_percentile(site: Site, percentage: Expr) -> Expr:
    key, label = within_group(site)
    if site.distinct:
        raise AnalysisException(
            f"[INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED] "
            f"`{site.name}` takes no DISTINCT"
        )
    col, descending = site.expect(key.key, "numeric", "interval"), not key.ascending
    site.label = (
        f"{site.name}({site.labels[0]}) WITHIN GROUP (ORDER BY {label}{' DESC' * descending})"
    )
    if site.name == "percentile_cont":
        return _continuous(site, col, percentage, descending)

    def discrete(value: Expr) -> Expr:
        values = gathered(site, value)
        return _from_sorted(site, values, percentage, k.DOUBLE, _DISCRETE, descending=descending)

    return _exact(site, col, percentage, discrete)


@function(
    "percentile_approx approx_percentile",
    "col: numeric|date|timestamp|timestamp_ntz|interval|time, percentage: double|array, "
    "accuracy: const integral = 10000",
)
def _approximate(site: Site, col: Expr, percentage: Expr, accuracy: Literal) -> Expr:
    """The least value that a share of the values do not exceed, or that for each of several."""
    if accuracy.value is None:
        raise site.mismatch("the accuracy cannot be null", "UNEXPECTED_NULL")
    if not 0 < accuracy.value < 1 << 31:
        raise site.mismatch("the accuracy must be a positive INT", "VALUE_OUT_OF_RANGE")
    if site.over:
        return _at_each(
            site,
            percentage,
            col.type,
            site.apply("min", col),
            lambda share: _in_frame(site, "quantile_disc", col, share),
        )
    return _from_sorted(site, gathered(site, col), percentage, col.type, _DISCRETE)
