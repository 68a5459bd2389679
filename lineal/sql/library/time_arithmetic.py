"""The arithmetic operators on dates, timestamps and intervals."""

from functools import partial

from lineal.sql.errors import ArithmeticException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library.clocks import clock_of, instant_of
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t

_DAY = UNIT_SIZES["day"]
_DAYS = t.DayTimeIntervalType(t.DayTimeIntervalType.DAY)


def operate(site: Site, symbol: str, a: Expr, b: Expr) -> Expr:
    labels = [*site.labels, "", ""][:2]
    commutes = symbol == "*" and not isinstance(a.type, k.INTERVALS)
    if commutes or (symbol == "+" and _rank(b.type) > _rank(a.type)):
        a, b, labels = b, a, labels[::-1]
        if commutes and site.name == symbol:
            site.label = "({} * {})".format(*labels)
    made = None
    if symbol in "+-":
        made = _add(site, symbol, a, b, labels)
    elif symbol in "*/" and isinstance(a.type, t.AnsiIntervalType):
        made = _scale(site, symbol, a, site.expect(b, "numeric"))
    elif (
        symbol == "div" and isinstance(a.type, t.AnsiIntervalType) and type(a.type) is type(b.type)
    ):
        made = site.apply("div", *(site.native("{0}", k.LONG, each) for each in (a, b)))
    if made is None:
        shown = f"{k.type_sql(a.type)} and {k.type_sql(b.type)}"
        raise site.mismatch(f"{symbol} does not apply to {shown}", "BINARY_OP_DIFF_TYPES")
    return made


def _rank(kind: t.DataType) -> int:
    return 2 if isinstance(kind, k.DATETIMES) else int(kind == k.STRING)


def _add(site: Site, sign: str, a: Expr, b: Expr, labels: list[str]) -> Expr | None:
    native = partial(_native, site, sign)

    def label(text: str) -> None:
        if site.name == sign:
            site.label = text.format(*labels)

    if isinstance(a.type, k.INTERVALS):
        a, b = site.common(a, b)
        return native(f"({{0}} {sign} {{1}})", a.type, a, b)
    if isinstance(b.type, k.INTERVALS):
        label(f"{{0}} {sign} {{1}}")
        if a.type == k.DATE and b.type == _DAYS:
            days = "extractansiintervaldays({1})"
            label(f"date_add({{0}}, {days if sign == '+' else f'(- {days})'})")
            return native(f"({{0}} {sign} CAST({{1}} // {_DAY} AS INTEGER))", k.DATE, a, b)
        if a.type == k.STRING:
            return site.cast(shifted(site, sign, site.cast(a, k.TIMESTAMP), b), k.STRING)
        if a.type == k.NULL or (a.type == k.DATE and isinstance(b.type, t.DayTimeIntervalType)):
            a = site.cast(a, k.TIMESTAMP)
        return shifted(site, sign, a, b) if isinstance(a.type, k.DATETIMES) else None
    if a.type == k.DATE and (b.type in (k.BYTE, k.SHORT, k.INT) or (sign, b.type) == ("+", k.NULL)):
        label(f"date_{'add' if sign == '+' else 'sub'}({{0}}, {{1}})")
        return native(f"({{0}} {sign} {{1}})", k.DATE, a, site.cast(b, k.INT))
    if sign == "+":
        return None
    a, b = (site.cast(x, y.type) if x.type == k.STRING else x for x, y in ((a, b), (b, a)))
    a, b = site.common(a, b)
    if a.type == k.DATE:
        return native(f"(({{0}} - {{1}}) * {_DAY})", _DAYS, a, b)
    a, b = site.cast(a, k.TIMESTAMP_NTZ), site.cast(b, k.TIMESTAMP_NTZ)
    return native("(epoch_us({0}) - epoch_us({1}))", k.DAY_TIME, a, b)


def shifted(site: Site, sign: str, moment: Expr, span: Expr) -> Expr:
    """Months and days move the clock of the session's zone. What is less moves the instant."""
    native = partial(_native, site, sign)
    if isinstance(span.type, t.YearMonthIntervalType):
        days, rest = "to_months({1})", ""
    elif isinstance(span.type, t.DayTimeIntervalType):
        days, rest = (
            f"to_days(CAST({{1}} // {_DAY} AS INTEGER))",
            f"to_microseconds({{1}} % {_DAY})",
        )
    else:
        months = "12 * date_part('year', {1}) + date_part('month', {1})"
        days = f"(to_months(CAST({months} AS INTEGER)) + to_days(CAST(date_part('day', {{1}}) AS INTEGER)))"
        rest = f"({{1}} - {days})"
    zone, is_instant = site.settings.zone, moment.type == k.TIMESTAMP
    if is_instant:

        def moved(at: Expr) -> Expr:
            clock = native(f"({{0}} {sign} {days})", k.TIMESTAMP_NTZ, clock_of(at, zone), span)
            code = f"CASE WHEN {days} = INTERVAL 0 DAY THEN {{0}} ELSE {{2}} END"
            return native(code, k.TIMESTAMP, at, span, instant_of(clock, zone))

        moment = site.let(moment, moved)
    else:
        moment = native(f"({{0}} {sign} {days})", moment.type, moment, span)
    return native(f"({{0}} {sign} {rest})", moment.type, moment, span) if rest else moment


def _scale(site: Site, symbol: str, span: Expr, factor: Expr) -> Expr:
    assert isinstance(span.type, t.AnsiIntervalType)
    kind = type(span.type)()
    if symbol == "*" and isinstance(factor.type, t.IntegralType):
        return _native(site, symbol, "(CAST({0} AS HUGEINT) * {1})", kind, span, factor)
    code = f"round({{0}} {symbol} {{1}})"
    if symbol == "/":
        message = "'[INTERVAL_DIVIDED_BY_ZERO] Division by zero. Use try_divide to get null'"
        zero = "NULL" if site.mode == "try" else raising(ArithmeticException, message)
        if isinstance(factor.type, t.IntegralType):
            code = "((CAST({0} AS HUGEINT) + sign({0}) * (abs(CAST({1} AS HUGEINT)) // 2)) // {1})"
        code = f"CASE WHEN {{1}} = 0 AND {{0}} IS NOT NULL THEN {zero} ELSE {code} END"
    if not isinstance(factor.type, t.IntegralType):
        factor = site.cast(factor, k.DOUBLE)
    return _native(site, symbol, code, kind, span, factor)


def _native(site: Site, symbol: str, code: str, kind: t.DataType, *values: Expr) -> Expr:
    if site.mode == "try":
        code = f"TRY(CAST({code} AS {kernel_type(kind)}))"
    return site.native(code, kind, *values, name=symbol, text=f"({{0}} {symbol} {{1}})")
