"""Numbers, intervals and the names of types."""

from decimal import Decimal

from lineal.sql.errors import ParseException
from lineal.sql.parser.dialect import Node
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Literal
from lineal.sql.plans.literals import literal_of, parse_interval
from lineal.types.datatypes import DataType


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
    if node.is_type("null"):
        return k.NULL
    # sqlglot would write TIME as TIMESTAMP for Spark.
    return k.type_named(node.sql(None if node.is_type("time") else "spark"))


def interval(node: Node) -> Literal:
    if span := node.args.get("unit"):
        kind = k.type_named(f"interval {span.this.name} to {span.expression.name}")
        return parse_interval(node.this.name, kind)
    return parse_interval(node.this.name)
