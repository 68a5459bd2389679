"""Windows of time, for grouping. The analyzer turns each into a row for each window."""

from lineal.sql.errors import AnalysisException
from lineal.sql.library.clocks import floored, from_micros, micros_of
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, struct_of
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import TIME_WINDOW, Expr, Literal
from lineal.sql.plans.literals import interval_fields
from lineal.sql.plans.logic import is_not_null
from lineal.types import datatypes as t


@function(
    "window",
    "timeColumn: any, windowDuration: const any, slideDuration: const any = ?, "
    "startTime: const any = ?",
    label="window",
)
def _window(
    site: Site, moment: Expr, duration: Literal, step: Literal | None, start: Literal | None
) -> Expr:
    """The `start` and `end` of each window of time that holds a timestamp.

    Windows last `windowDuration`, such as `10 minutes`, and one starts every `slideDuration`,
    counting from `startTime` after the start of 1970 in UTC. A null is in no window.
    """
    if isinstance(moment.type, t.StructType):
        moment = _window_time(site, moment)
    moment = site.expect(moment, "timestamp", "timestamp_ntz", what="`timeColumn`")
    length = _micros(duration)
    slide = _micros(step) if step and step.value is not None else length
    offset = _micros(start) if start else 0
    if not abs(offset) < slide <= length:
        raise site.mismatch(
            "the slide must be at most the duration, and more than the start",
            "PARAMETER_CONSTRAINT_VIOLATION",
        )
    kind = t.StructType.of([("start", moment.type), ("end", moment.type)])

    def window(begin: Expr) -> Expr:
        end = site.native("({0} + {1})", k.LONG, begin, Literal(length, k.LONG), text="{0} + {1}")
        return struct_of([from_micros(each, moment.type) for each in (begin, end)], kind)

    numbers = micros_of(moment), *(Literal(each, k.LONG) for each in (offset, slide, length))
    latest = f"({{1}} + {floored('({0} - {1})', '{2}')})"
    if slide == length:
        parts = [window(site.native(latest, k.LONG, *numbers)), is_not_null(moment)]
    else:
        starts = t.ArrayType(k.LONG, False)
        parts = [
            site.each(
                site.native(f"range({latest}, {{0}} - {{3}}, -{{2}})", starts, *numbers), window
            )
        ]
    return site.native("{0}", kind, *parts, nullable=False, traits=TIME_WINDOW)


def _micros(span: Literal) -> int:
    if span.value is not None and (
        span.type == k.STRING or isinstance(span.type, t.AnsiIntervalType)
    ):
        if isinstance(span.type, t.DayTimeIntervalType):
            return int(span.value)
        fields = interval_fields(span.value) if span.type == k.STRING else {"month": span.value}
        if fields.get("year") or fields.get("month"):
            raise AnalysisException("A window cannot be in months or years, whose lengths vary")
        if fields:
            return sum(fields.values())
    raise AnalysisException(
        f"[CANNOT_PARSE_INTERVAL] {span.value!r} is no length of time, such as '10 minutes'"
    )


@function("window_time", "windowColumn: struct")
def _window_time(site: Site, window: Expr) -> Expr:
    """The last microsecond of a window."""
    assert isinstance(window.type, t.StructType)
    parts = k.parts_of(window.type)
    if window.type.names != ["start", "end"] or not isinstance(parts[1], k.MOMENTS):
        raise site.mismatch("it needs a column that `window` made")
    return site.native("({0} - INTERVAL 1 MICROSECOND)", parts[1], field_of(window, 1))
