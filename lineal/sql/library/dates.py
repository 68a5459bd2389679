"""Functions of dates and timestamps."""

from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import NOW, Expr, Literal

native("year", "col: date", k.INT, "year({0})", "The year of a date.")
native("month", "col: date", k.INT, "month({0})", "The month of a date, from 1.")
native("day dayofmonth", "col: date", k.INT, "day({0})", "The day of the month.")


@function("current_timestamp now", "")
def _now(site: Site) -> Expr:
    """When the query began to run."""
    return site.native("make_timestamp(epoch_us(now()))", k.TIMESTAMP, traits=NOW, name="now")


@function("current_date curdate", "", label="current_date()")
def _today(site: Site) -> Expr:
    """The day on which the query began to run."""
    return site.cast(_now(site), k.DATE)


@function("extract", "field: const string, source: any", label="extract({0} FROM {1})")
def _extract(site: Site, field: Literal, source: Expr) -> Expr:
    """A field of a date, such as its year."""
    if (name := str(field.value).lower()) not in ("year", "month", "day"):
        raise site.unsupported(f"the field {field.value!r}")
    return site.apply(name, source)
