"""Moving dates and timestamps, measuring between them, and rounding them down."""

from collections.abc import Callable, Mapping
from functools import partial

from lineal.sql.errors import AnalysisException, IllegalArgumentException
from lineal.sql.library.clocks import floored, from_micros, instant_of, micros_of
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.library.time_arithmetic import shifted
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.literals import UNIT_SIZES
from lineal.sql.plans.logic import case, failure, is_in, is_null

_DAY = UNIT_SIZES["day"]
MICROS = {name: UNIT_SIZES[name] for name in ("hour", "minute", "second")}
MICROS |= {"millisecond": 1000, "microsecond": 1}
_DAYS = {"week": 7 * _DAY, "day": _DAY}
_MONTHS = {"year": 12, "quarter": 3, "month": 1}
_DATE_UNITS = {"year": "year yyyy yy", "quarter": "quarter", "month": "month mm mon"}
_DATE_UNITS |= {"week": "week"}
_ALL_UNITS = _DATE_UNITS | {"day": "day dd"} | {name: name for name in MICROS}
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS_APART = "((year({1}) - year({0})) * 12 + month({1}) - month({0}))"


def by_word(
    site: Site, word: Expr, choices: Mapping[str, str], build: Callable[[str], Expr], other: Expr
) -> Expr:
    """What `build` makes of the choice that has the word among its spellings, in any case."""
    null = Literal(None, other.type)
    if word.is_constant:
        if (text := site.constant(word).value) is None:
            return null
        found = [name for name, spellings in choices.items() if text.lower() in spellings.split()]
        return build(found[0]) if found else other
    lower = site.native("lower({0})", k.STRING, word, name="lower")
    branches = [
        (is_in(lower, [Literal(each, k.STRING) for each in spellings.split()]), build(name))
        for name, spellings in choices.items()
    ]
    return case([(is_null(word), null), *branches], other)


@function("date_sub", "start: date, days: any")
@function("date_add dateadd", "start: date, days: any", label="date_add({0}, {1})")
def _date_add(site: Site, start: Expr, days: Expr) -> Expr:
    """The date so many days later; for `date_sub`, earlier."""
    if days.type not in (k.BYTE, k.SHORT, k.INT, k.STRING, k.NULL):
        raise site.mismatch(f"`days` must be an int, not {k.type_sql(days.type)}")
    code = "({0} - {1})" if site.name == "date_sub" else "({0} + {1})"
    return site.native(code, k.DATE, start, site.cast(days, k.INT), strict=True)


native(
    "datediff date_diff",
    "end: date, start: date",
    k.INT,
    "({0} - {1})",
    "The number of days from `start` to `end`.",
)
native(
    "add_months",
    "start: date, months: int",
    k.DATE,
    "({0} + to_months({1}))",
    "The date so many months later, or the last day of that month if it is too short.",
)
native("last_day", "date: date", k.DATE, "last_day({0})", "The last day of the date's month.")


@function("next_day", "date: date, dayOfWeek: lit string")
def _next_day(site: Site, date: Expr, weekday: Expr) -> Expr:
    """The first later date that falls on a weekday, such as `Mon`."""

    def following(name: str) -> Expr:
        code = f"({{0}} + CAST(({_WEEKDAYS.index(name) + 7} - isodow({{0}})) % 7 + 1 AS INTEGER))"
        return site.native(code, k.DATE, date, nullable=True)

    other: Expr = Literal(None, k.DATE)
    if site.mode == "ansi":
        code = "concat('[ILLEGAL_DAY_OF_WEEK] ''', {0}, ''' is no day of the week')"
        error = failure(IllegalArgumentException, site.native(code, k.STRING, weekday), k.DATE)
        other = case([(is_null(date), other)], error)
    spellings = {name: f"{name} {name[:2]} {name[:3]}" for name in _WEEKDAYS}
    return by_word(site, weekday, spellings, following, other)


@function("months_between", "date1: timestamp, date2: timestamp, roundOff: lit boolean = True")
def _months_between(site: Site, end: Expr, start: Expr, rounds: Expr) -> Expr:
    """The months from `date2` to `date1`, with what is left over as a part of 31 days."""
    clocks = [site.cast(each, k.TIMESTAMP_NTZ) for each in (start, end)]
    midnights = [site.cast(site.cast(each, k.DATE), k.TIMESTAMP) for each in clocks]
    seconds = [
        site.native("((epoch_us({0}) - epoch_us({1})) // 1000000)", k.LONG, *pair)
        for pair in zip((start, end), midnights)
    ]
    whole = "day({0}) = day({1}) OR (day({0} + 1) = 1 AND day({1} + 1) = 1)"
    rest = f"((day({{1}}) - day({{0}})) * 86400 + {{3}} - {{2}}) / {31 * 86400}::DOUBLE"
    code = f"({_MONTHS_APART} + CASE WHEN {whole} THEN 0 ELSE {rest} END)"
    dates = [site.cast(each, k.DATE) for each in clocks]
    months = site.native(code, k.DOUBLE, *dates, *seconds)
    code = "CASE {1} WHEN true THEN floor({0} * 1e8 + 0.5) / 1e8 WHEN false THEN {0} END"
    return site.native(code, k.DOUBLE, months, rounds)


@function("trunc", "date: date, format: lit string")
def _trunc(site: Site, date: Expr, unit: Expr) -> Expr:
    """The first day of the date's year, quarter, month or week; null for any other unit."""
    return by_word(site, unit, _DATE_UNITS, partial(_first_day, site, date), Literal(None, k.DATE))


def _first_day(site: Site, date: Expr, unit: str) -> Expr:
    code = f"date_trunc('{unit}', {{0}})"
    return site.native(code, k.DATE, date, nullable=True, name=f"start_of_{unit}")


@function("date_trunc", "format: lit string, timestamp: timestamp")
def _date_trunc(site: Site, unit: Expr, moment: Expr) -> Expr:
    """The start of the timestamp's year, hour or other unit; null for an unknown one."""

    def start(unit: str) -> Expr:
        clock = site.cast(moment, k.TIMESTAMP_NTZ)
        if unit in _DATE_UNITS:
            return site.cast(_first_day(site, site.cast(clock, k.DATE), unit), k.TIMESTAMP)
        code = f"make_timestamp({floored('epoch_us({0})', MICROS.get(unit, _DAY))})"
        cut = partial(site.native, code, nullable=True, name=f"start_of_{unit}")
        if "second" in unit:  # every offset is whole seconds
            return cut(k.TIMESTAMP, moment)
        return instant_of(cut(k.TIMESTAMP_NTZ, clock), site.settings.zone, near=moment)

    return by_word(site, unit, _ALL_UNITS, start, Literal(None, k.TIMESTAMP))


def _unit(site: Site, unit: Literal, *more: str) -> str:
    name = str(unit.value).lower()
    if name not in (known := [*_MONTHS, *_DAYS, *MICROS, *more]):
        raise AnalysisException(
            f"[INVALID_PARAMETER_VALUE.DATETIME_UNIT] The unit of `{site.name}` must be one of "
            f"{', '.join(known)}, not {unit.value!r}"
        )
    return name


_ADD = "unit: const string, quantity: long, ts: timestamp|timestamp_ntz"
_DIFF = "unit: const string, start: timestamp|timestamp_ntz, end: timestamp|timestamp_ntz"


@function("timestampadd", _ADD, in_python=False)
@function("py:timestamp_add", _ADD, label="timestampadd({0}, {1}, {2})")
def _timestamp_add(site: Site, unit: Literal, quantity: Expr, moment: Expr) -> Expr:
    """The timestamp so many years, hours or other units later."""
    name = _unit(site, unit, "dayofyear").replace("dayofyear", "day")
    if name in MICROS:
        code = f"({{0}} + to_microseconds({{1}} * {MICROS[name]}))"
        return site.native(code, moment.type, moment, quantity)
    kind = k.YEAR_MONTH if name in _MONTHS else k.DAY_TIME
    span = site.native(f"({{0}} * {(_MONTHS | _DAYS)[name]})", kind, quantity)
    return shifted(site, "+", moment, span)


@function("timestampdiff", _DIFF, in_python=False)
@function("py:timestamp_diff", _DIFF, label="timestampdiff({0}, {1}, {2})")
def _timestamp_diff(site: Site, unit: Literal, start: Expr, end: Expr) -> Expr:
    """How many whole units the session's clocks move from `start` to `end`."""
    name = _unit(site, unit)
    clocks = [site.cast(each, k.TIMESTAMP_NTZ) for each in (start, end)]
    if name not in _MONTHS:
        code = f"((epoch_us({{1}}) - epoch_us({{0}})) // {(_DAYS | MICROS)[name]})"
        return site.native(code, k.LONG, *clocks, text=f"{name}s({{0}}, {{1}})")
    # Counting each month as 32 days leaves the last, unfinished one to the rounding.
    within = [f"(day({x}) * {_DAY} + epoch_us(CAST({x} AS TIME)))" for x in ("{0}", "{1}")]
    apart = f"CAST({_MONTHS_APART} AS HUGEINT) * {32 * _DAY} + {within[1]} - {within[0]}"
    return site.native(f"(({apart}) // {32 * _DAY * _MONTHS[name]})", k.LONG, *clocks)


@function(
    "time_bucket", "bucket_size: const interval, ts: timestamp|timestamp_ntz, origin: any = ?"
)
def _time_bucket(site: Site, size: Literal, moment: Expr, origin: Expr | None) -> Expr:
    """The start of the span of a fixed size, counted from `origin`, that holds the timestamp."""
    if origin is None:
        origin = site.cast(Literal(0, k.TIMESTAMP_NTZ), moment.type)
        site.labels.append(f"{k.type_sql(moment.type)} '1970-01-01 00:00:00'")
    elif origin.type not in (moment.type, k.NULL):
        raise site.mismatch("`origin` must have the type of `ts`")
    start = site.constant(site.cast(origin, moment.type), "`origin`")
    if size.value is None:
        return Literal(None, moment.type)
    if size.value <= 0:
        raise site.mismatch("`bucket_size` must be positive", "VALUE_OUT_OF_RANGE")
    in_months = isinstance(size.type, type(k.YEAR_MONTH))
    if not in_months and size.value < _DAY:
        code = f"({{0}} + {floored('({1} - {0})', '{2}')})"
        micros = site.native(code, k.LONG, micros_of(start), micros_of(moment), size)
        return from_micros(micros, moment.type)

    def bucket(moment: Expr) -> Expr:
        clocks = [site.cast(each, k.TIMESTAMP_NTZ) for each in (start, moment)]
        apart = _MONTHS_APART if in_months else "(epoch_us({1}) - epoch_us({0}))"
        guess = site.native(floored(apart, "{2}"), size.type, *clocks, size)

        def nearest(span: Expr) -> Expr:
            # The length of a month, or a change of offset, may put the guess one bucket out.
            spans = [
                site.native(f"({{0}} + {n} * {{1}})", size.type, span, size) for n in (1, 0, -1)
            ]
            code = "CASE WHEN {1} <= {0} THEN {1} WHEN {2} <= {0} THEN {2} ELSE {3} END"
            starts = [shifted(site, "+", start, each) for each in spans]
            return site.native(code, moment.type, moment, *starts)

        return site.let(guess, nearest)

    return site.let(moment, bucket)
