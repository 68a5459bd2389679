"""Numbers, intervals and the names of types."""

from decimal import Decimal

from sqlglot import exp

from lineal.sql.errors import ParseException
from lineal.sql.parser.dialect import Node, only, unsupported
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Literal
from lineal.sql.plans.literals import literal_of, parse_interval
from lineal.types.datatypes import AnsiIntervalType, DataType


def number(text: str) -> Literal:
    try:
        if "e" in text.lower():
            if abs(value := float(text)) == float("inf"):
                raise ValueError("it is too large for a double")
            return Literal(value, k.DOUBLE)
        return literal_of(Decimal(text) if "." in text else int(text))
    except (ValueError, ArithmeticError) as error:
        raise ParseException(
            f"[INVALID_NUMERIC_LITERAL_RANGE] {text} is not valid: {error}"
        ) from None


def data_type(node: Node) -> DataType:
    return k.type_named(node.sql("spark"))


def interval_parts(node: Node) -> list[Node] | None:
    """sqlglot reads `INTERVAL 1 DAY 2 HOURS` as a sum."""
    if isinstance(node, exp.Add) and isinstance(node.this, exp.Interval):
        rest = interval_parts(node.expression)
        return rest and [node.this, *rest]
    return [node] if isinstance(node, exp.Interval) else None


def interval(parts: list[Node]) -> Literal:
    words = []
    for part in parts:
        only(part, "this", "unit")
        if not isinstance(part.this, exp.Literal):
            raise unsupported(part)
        unit = part.args.get("unit")
        if isinstance(unit, exp.IntervalSpan) and len(parts) == 1:
            kind = k.type_named(f"interval {unit.this.name} to {unit.expression.name}")
            assert isinstance(kind, AnsiIntervalType)
            return parse_interval(part.this.name, kind)
        words += [part.this.name, unit.name if unit else ""]
    return parse_interval(" ".join(words))
