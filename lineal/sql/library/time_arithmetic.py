"""The arithmetic operators on dates, timestamps and intervals."""

from decimal import Decimal
from fractions import Fraction
from functools import partial

from lineal.sql.errors import ArithmeticException, IllegalArgumentException
from lineal.sql.kernel.types import kernel_type
from lineal.sql.library.clocks import clock_of, fixed_offset, instant_of, micros_of
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t
from lineal.types.merging import as_decimal

TYPES = (*k.DATETIMES, *k.INTERVALS, t.TimeType)
_DAY = UNIT_SIZES["day"]
_BY_ZERO = "'[INTERVAL_DIVIDED_BY_ZERO] Division by zero. Use try_divide to get null'"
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
    elif symbol in "*/" and a.type == k.CALENDAR:
        made = _scale_calendar(site, symbol, a, site.expect(b, "double"))
    elif (
        symbol == "div" and isinstance(a.type, t.AnsiIntervalType) and type(a.type) is type(b.type)
    ):
        made = site.apply("div", *(site.native("{0}", k.LONG, each) for each in (a, b)))
    if made is None:
        shown = f"{k.type_sql(a.type)} and {k.type_sql(b.type)}"
        raise site.mismatch(f"{symbol} does not apply to {shown}", "BINARY_OP_DIFF_TYPES")
    return made


def _rank(kind: t.DataType) -> int:
    return 2 if isinstance(kind, (*k.DATETIMES, t.TimeType)) else int(kind == k.STRING)


def _add(site: Site, sign: str, a: Expr, b: Expr, labels: list[str]) -> Expr | None:
    native = partial(_native, site, sign)

    def label(text: str) -> None:
        if site.name == sign:
            site.label = text.format(*labels)

    if (sign, b.type) == ("+", k.NULL) and isinstance(a.type, k.DATETIMES):
        b = Literal(None, k.DAY_TIME)
    if isinstance(a.type, k.INTERVALS):
        a, b = site.common(a, b)
        return native(f"({{0}} {sign} {{1}})", a.type, a, b)
    if isinstance(a.type, t.TimeType):
        label(f"{{0}} {sign} {{1}}")
        return _add_to_time(site, sign, a, b)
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
        if a.type == k.DATE and b.type == k.CALENDAR and site.mode != "legacy":
            a = _unless_partial(site, a, b)
        return shifted(site, sign, a, b) if isinstance(a.type, k.DATETIMES) else None
    if a.type == k.DATE and (b.type in (k.BYTE, k.SHORT, k.INT)):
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


def _add_to_time(site: Site, sign: str, time: Expr, other: Expr) -> Expr | None:
    if sign == "-" and isinstance(other.type, t.TimeType):
        kind = t.DayTimeIntervalType(t.DayTimeIntervalType.HOUR, t.DayTimeIntervalType.SECOND)
        return _native(site, sign, "(epoch_us({0}) - epoch_us({1}))", kind, time, other)
    if not isinstance(other.type, t.DayTimeIntervalType):
        return None
    micros = _native(site, sign, f"({{0}} {sign} {{1}})", k.LONG, micros_of(time), other)
    beyond = raising(ArithmeticException, "'[DATETIME_OVERFLOW] The time is in another day'")
    beyond = "NULL" if site.mode == "try" else beyond
    code = f"CASE WHEN {{0}} < 0 OR {{0}} >= {_DAY} THEN {beyond} ELSE make_timestamp({{0}}) END"
    return site.native(code, time.type, micros, nullable=True)


def _unless_partial(site: Site, date: Expr, span: Expr) -> Expr:
    message = "'[INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION] A date moves only by whole days'"
    error = "NULL" if site.mode == "try" else raising(IllegalArgumentException, message)
    code = f"CASE WHEN {{1}} <> 0 AND {{0}} IS NOT NULL THEN {error} ELSE {{0}} END"
    return site.native(code, k.DATE, date, calendar_parts(site, span)[2], text="{0}")


def calendar_parts(site: Site, span: Expr) -> tuple[Expr, Expr, Expr]:
    """The months, the days and the microseconds of a calendar interval."""
    micros = "((hour({0}) * 60 + minute({0})) * 60000000 + microsecond({0}))"
    return (
        site.native("(year({0}) * 12 + month({0}))", k.INT, span, name="months"),
        site.native("day({0})", k.INT, span, name="days"),
        site.native(micros, k.LONG, span, name="microseconds"),
    )


def shifted(site: Site, sign: str, moment: Expr, span: Expr) -> Expr:
    """Months and days move the clock of the session's zone. What is less moves the instant."""
    native, zone = partial(_native, site, sign), site.settings.zone
    is_steady = moment.type != k.TIMESTAMP or fixed_offset(zone) == 0

    def moved(unit: str, amount: Expr, at: Expr) -> Expr:
        code = f"({{0}} {sign} to_{unit}({{1}}))"
        if is_steady or unit == "microseconds":
            return native(code, k.TIMESTAMP_NTZ if at.type == k.DATE else at.type, at, amount)
        return instant_of(native(code, k.TIMESTAMP_NTZ, clock_of(at, zone), amount), zone, near=at)

    steps: dict[str, Expr]
    if isinstance(span.type, t.YearMonthIntervalType):
        steps = {"months": span}
    elif not isinstance(span.type, t.DayTimeIntervalType):
        steps = dict(zip(("months", "days", "microseconds"), calendar_parts(site, span)))
    elif is_steady:
        steps = {"microseconds": span}
    else:
        steps = {
            "days": site.native(f"({{0}} // {_DAY})", k.INT, span, name="days"),
            "microseconds": site.native(f"({{0}} % {_DAY})", k.LONG, span, name="microseconds"),
        }
    made = moment
    for unit, amount in steps.items():
        step = partial(moved, unit, amount)
        made = step(made) if is_steady else site.let(made, step)
    return site.cast(made, moment.type)


def _scale_calendar(site: Site, symbol: str, span: Expr, factor: Expr) -> Expr:
    """A fraction of a month is dropped, and one of a day becomes microseconds."""
    months, days, micros = (f"({{{n}}} {symbol} {{3}})" for n in range(3))
    rest = f"floor({micros} + {_DAY} * ({days} - trunc({days})) + 0.5)"
    code = f"to_months(trunc({months})::INTEGER) + to_days(trunc({days})::INTEGER)"
    code = f"({code} + to_microseconds({rest}::BIGINT))"
    if symbol == "/":
        zero = raising(ArithmeticException, _BY_ZERO) if site.mode == "ansi" else "NULL"
        code = f"CASE WHEN {{3}} = 0 AND {{0}} IS NOT NULL THEN {zero} ELSE {code} END"
    return _native(site, symbol, code, k.CALENDAR, *calendar_parts(site, span), factor)


def _scale(site: Site, symbol: str, span: Expr, factor: Expr) -> Expr:
    assert isinstance(span.type, t.AnsiIntervalType)
    kind = type(span.type)()
    zero = "NULL" if site.mode == "try" else raising(ArithmeticException, _BY_ZERO)
    exact = as_decimal(factor.type)
    if exact is None:
        code, factor = f"round({{0}} {symbol} {{1}})", site.cast(factor, k.DOUBLE)
    elif exact.precision > 20:
        if symbol == "/":
            code = f"CASE WHEN {{1}} = 0 AND {{0}} IS NOT NULL THEN {zero} ELSE {{1}} END"
            factor = site.native(code, factor.type, span, factor, nullable=True)
        amount = site.native("{0}", k.LONG, span)
        scaled = site.per_row(_scaled, k.STRING, amount, factor, Literal(symbol, k.STRING))
        return _native(site, symbol, "{0}", kind, site.native("{0}", t.DecimalType(38, 0), scaled))
    else:
        # A ratio of integers, rounded half away from zero.
        unit = f"{10**exact.scale}::HUGEINT"
        digits = "replace(CAST({1} AS VARCHAR), '.', '')" if exact.scale else "{1}"
        digits = f"CAST({digits} AS HUGEINT)"
        over, under = (digits, unit) if symbol == "*" else (unit, digits)
        code = f"(({{0}} * {over} + sign({{0}} * {over}) * (abs({under}) // 2)) // {under})"
    if symbol == "/":
        code = f"CASE WHEN {{1}} = 0 AND {{0}} IS NOT NULL THEN {zero} ELSE {code} END"
    return _native(site, symbol, code, kind, span, factor)


def _scaled(amount: int, factor: Decimal, symbol: str) -> str:
    """As text, which holds it however large it is."""
    ratio = amount * Fraction(factor) if symbol == "*" else amount / Fraction(factor)
    return str(int(ratio + Fraction(-1 if ratio < 0 else 1, 2)))


def _native(site: Site, symbol: str, code: str, kind: t.DataType, *values: Expr) -> Expr:
    if site.mode == "try":
        code = f"TRY(CAST({code} AS {kernel_type(kind)}))"
    nullable = site.mode == "try" or any(each.nullable for each in values)
    text = f"({{0}} {symbol} {{{len(values) - 1}}})"
    return site.native(code, kind, *values, nullable=nullable, name=symbol, text=text)
