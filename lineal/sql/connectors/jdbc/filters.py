"""Filters as SQL that keeps every row that Spark would keep. It may keep others too."""

import math
from datetime import UTC, datetime, timedelta
from decimal import Context, Decimal
from typing import Any

from lineal.sql import datasource as d
from lineal.sql.connectors.jdbc.columns import Column, Match
from lineal.sql.connectors.jdbc.database import Database
from lineal.types import datatypes as t
from lineal.types.zones import is_utc, parse_zone

_OPERATORS: dict[type[d.Filter], str] = {
    d.EqualTo: "=",
    d.EqualNullSafe: "=",
    d.In: "=",
    d.LessThan: "<",
    d.LessThanOrEqual: "<=",
    d.GreaterThan: ">",
    d.GreaterThanOrEqual: ">=",
}
_OPPOSITES = {"=": "<>", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MOST_VALUES = 1000
_DAY = timedelta(days=1)
_EXACTLY = Context(prec=2 * t.MAX_PRECISION)


def column_of(condition: d.Filter) -> str:
    if isinstance(condition, d.Not):
        return column_of(condition.child)
    return str(vars(condition)["attribute"][0])


def condition_sql(
    db: Database, condition: d.Filter, column: Column, kind: t.DataType
) -> str | None:
    """None if there is no such SQL for certain. `kind` is what the column is read as."""
    negated, name = False, db.quote(column.name)
    while isinstance(condition, d.Not):
        negated, condition = not negated, condition.child
    if column.match is Match.NEVER:
        return None
    if isinstance(condition, d.IsNull | d.IsNotNull):
        return f"{name} IS {'' if isinstance(condition, d.IsNull) != negated else 'NOT '}NULL"
    value = vars(condition)["value"]
    values = list(value) if isinstance(condition, d.In) else [value]
    if column.match is Match.NULLS or None in values or not 0 < len(values) <= _MOST_VALUES:
        return None
    operator = _OPERATORS.get(type(condition))
    if operator and negated:
        operator = _OPPOSITES[operator]
    if column.match is Match.TEXT and isinstance(kind, t.StringType):
        if any("\0" in each for each in values):  # to old ClickHouse, it is as the end of a string
            return None
        sql = _of_text(db, column, operator, values) if operator else None
        sql = sql or _of_part(db, name, condition, negated)
    elif operator and _keeps_order(column, kind):
        sql = _of_ordered(db, column, kind, operator, values)
    else:
        return None
    if sql and negated and isinstance(condition, d.EqualNullSafe):
        return f"{sql} OR {name} IS NULL"
    return sql


def _keeps_order(column: Column, kind: t.DataType) -> bool:
    integers = isinstance(kind, t.IntegralType) and isinstance(column.kind, t.IntegralType)
    return integers or kind == column.kind or _is_clock_as_instant(column, kind)


def _is_clock_as_instant(column: Column, kind: t.DataType) -> bool:
    return (column.kind, kind) == (t.TimestampNTZType(), t.TimestampType())


def _comparison(left: str, operator: str, literals: list[str]) -> str:
    if literals[1:]:
        return f"{left} {'IN' if operator == '=' else 'NOT IN'} ({', '.join(literals)})"
    return f"{left} {operator} {literals[0]}"


def _of_text(db: Database, column: Column, operator: str, values: list[str]) -> str:
    name = db.quote(column.name)
    # This can use an index, and every character set has these characters.
    if operator == "=" and all(each.isascii() and each.isprintable() for each in values):
        return _comparison(name, operator, [db.string(each) for each in values])
    return _comparison(db.as_bytes.format(name), operator, [db.blob(x.encode()) for x in values])


def _of_part(db: Database, name: str, condition: d.Filter, negated: bool) -> str | None:
    left, part = db.as_bytes.format(name), vars(condition)["value"].encode()
    if not part or (negated and isinstance(condition, d.StringEndsWith)):
        return None
    if isinstance(condition, d.StringStartsWith):
        beyond = part + b"\xff"  # which is no byte of UTF-8
        sql = f"{left} >= {db.blob(part)} AND {left} < {db.blob(beyond)}"
    else:
        sql = db.contains.format(left, db.blob(part))
    return f"NOT ({sql})" if negated else sql


def _of_ordered(
    db: Database, column: Column, kind: t.DataType, operator: str, values: list[Any]
) -> str | None:
    left, near = column.compared.format(db.quote(column.name)), column.match is Match.NEAR
    if isinstance(values[0], float) and not all(abs(each) < 1e300 for each in values):
        return None
    if isinstance(values[0], datetime) and not all(1 < each.year < 9999 for each in values):
        return None
    if isinstance(kind, t.TimestampType):
        values = [each.astimezone(UTC) for each in values]
        if _is_clock_as_instant(column, kind):
            values = [each.replace(tzinfo=None) for each in values]
            near = near or not is_utc(parse_zone(db.zone))
    if isinstance(kind, t.DecimalType):  # the column may have places that reading rounds away
        near = near or getattr(column.holds, "scale", None) != kind.scale
    if not near and (len(values) == 1 or isinstance(kind, t.IntegralType)):
        return _comparison(left, operator, [db.literal(each, column) for each in values])
    if operator == "<>":
        return None
    low, high = min(values), max(values)
    if near:
        low, high = _moved(low, -1, kind), _moved(high, 1, kind)
    sides = [f"{left} >= {db.literal(low, column)}"] if operator[0] != "<" else []
    sides += [f"{left} <= {db.literal(high, column)}"] if operator[0] != ">" else []
    if isinstance(low, float) and db.is_nan:
        return f"{' AND '.join(sides)} OR {db.is_nan.format(left)}"
    return " AND ".join(sides)


def _moved(value: Any, sign: int, kind: t.DataType) -> Any:
    """By more than the database's value can differ from what is read."""
    if isinstance(kind, t.DecimalType):
        return _EXACTLY.add(value, Decimal(sign).scaleb(-kind.scale))
    margin: Any = max(math.ulp(value) * 1024, 1e-300) if isinstance(value, float) else _DAY
    return value + sign * margin
