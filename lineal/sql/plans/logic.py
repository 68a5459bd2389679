"""The expressions that the compiler itself builds and takes apart."""

from collections.abc import Iterable, Sequence
from functools import cache

from lineal.sql.plans.expressions import (
    NEEDS_OVER,
    ORDERED,
    Aggregation,
    Call,
    Expr,
    Frame,
    Literal,
    Operation,
    Over,
    Reduction,
)
from lineal.sql.plans.types import BOOLEAN, INT, LONG, STRING
from lineal.types.datatypes import DataType

TRUE, FALSE, UNKNOWN = Literal(True, BOOLEAN), Literal(False, BOOLEAN), Literal(None, BOOLEAN)
ZERO, ONE = Literal(0, LONG), Literal(1, LONG)

COMPARISONS = {
    symbol: Operation(symbol, f"({{0}} {symbol} {{1}})", f"({{0}} {symbol} {{1}})", strict=True)
    for symbol in ("=", "<", "<=", ">", ">=")
}
COMPARISONS["<=>"] = Operation("<=>", "({0} IS NOT DISTINCT FROM {1})", "({0} <=> {1})")
MIRRORED = {"=": "=", "<=>": "<=>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}

_TESTS = {*COMPARISONS, "in", "and", "or", "not", "isnull", "isnotnull", "like", "field", "struct"}
_NOT = Operation("not", "(NOT {0})", "NOT {0}", strict=True)
_IS_NULL = Operation("isnull", "({0} IS NULL)")
_IS_NOT_NULL = Operation("isnotnull", "({0} IS NOT NULL)")

COUNT = Reduction("count", "count", merge="sum", finish="coalesce({}, 0)")
FIRST = Reduction("first", "first", merge="first", traits=ORDERED)
ROW_NUMBER = Reduction("row_number", "row_number", traits=NEEDS_OVER)


def slots(count: int, separator: str = ", ", start: int = 0) -> str:
    """The part of an operation's code that lists so many arguments."""
    return separator.join([f"{{{n}}}" for n in range(start, start + count)])


def name_of(expression: Expr) -> str:
    """The name of its operation, if it is a call."""
    return expression.operation.name if isinstance(expression, Call) else ""


def cannot_raise(value: Expr) -> bool:
    """Whether it is sure to do no harm for a row that was never meant to reach it."""
    return not value.traits and all(not x.children or name_of(x) in _TESTS for x in value.walk())


def compare(symbol: str, a: Expr, b: Expr) -> Expr:
    nullable = symbol != "<=>" and (a.nullable or b.nullable)
    return Call(COMPARISONS[symbol], (a, b), BOOLEAN, nullable)


def negation(condition: Expr) -> Expr:
    return Call(_NOT, (condition,), BOOLEAN, condition.nullable)


def is_null(value: Expr) -> Expr:
    return Call(_IS_NULL, (value,), BOOLEAN, False)


def is_not_null(value: Expr) -> Expr:
    return Call(_IS_NOT_NULL, (value,), BOOLEAN, False)


def is_in(value: Expr, choices: Sequence[Expr]) -> Expr:
    code = f"({{0}} IN ({slots(len(choices), start=1)}))"
    nullable = any(each.nullable for each in (value, *choices))
    return Call(Operation("in", code, code), (value, *choices), BOOLEAN, nullable)


def all_of(conditions: Iterable[Expr]) -> Expr:
    return _connect("and", conditions, TRUE)


def any_of(conditions: Iterable[Expr]) -> Expr:
    return _connect("or", conditions, FALSE)


def conjuncts(condition: Expr) -> list[Expr]:
    return _operands("and", condition, TRUE)


def disjuncts(condition: Expr) -> list[Expr]:
    return _operands("or", condition, FALSE)


def _operands(name: str, condition: Expr, neutral: Expr) -> list[Expr]:
    if name_of(condition) == name:
        return list(condition.children)
    return [] if condition == neutral else [condition]


def _connect(name: str, conditions: Iterable[Expr], neutral: Expr) -> Expr:
    parts = [part for each in conditions for part in _operands(name, each, neutral)]
    if len(parts) < 2:
        return parts[0] if parts else neutral
    return Call(_connective(name, len(parts)), parts, BOOLEAN, any(p.nullable for p in parts))


@cache
def _connective(name: str, count: int) -> Operation:
    code = f"({slots(count, f' {name.upper()} ')})"
    return Operation(name, code, code)


def case(
    branches: Sequence[tuple[Expr, Expr]], otherwise: Expr, kind: DataType | None = None
) -> Expr:
    """The value of the first branch whose condition holds. The values have one type."""
    whens = "".join([f" WHEN {{{2 * n}}} THEN {{{2 * n + 1}}}" for n in range(len(branches))])
    code = f"CASE{whens} ELSE {{{2 * len(branches)}}} END"
    nullable = otherwise.nullable or any(value.nullable for _, value in branches)
    parts = [*(part for branch in branches for part in branch), otherwise]
    return Call(Operation("case", code, code), parts, kind or otherwise.type, nullable)


def coalesce(*values: Expr) -> Expr:
    operation = Operation("coalesce", f"coalesce({slots(len(values))})")
    return Call(operation, values, values[0].type, all(each.nullable for each in values))


def failure(error: type[Exception], message: str | Expr, kind: DataType) -> Expr:
    """Stands where a value of some type would, and raises one of `lineal.sql.errors`."""
    text = Literal(message, STRING) if isinstance(message, str) else message
    return Call(Operation("raise_error", raising(error, "{0}")), (text,), kind, False)


def raising(error: type[Exception], message_code: str) -> str:
    """Kernel code that raises. `kernel.failures` reads the class back from the message."""
    return f"error(concat('{error.__name__}: ', {message_code}))"


def count_rows() -> Aggregation:
    return Aggregation(COUNT, [Literal(1, INT)], LONG, nullable=False)


def row_number(partition: Sequence[Expr], order: Sequence[Expr] = ()) -> Expr:
    function = Aggregation(ROW_NUMBER, [], LONG, nullable=False)
    return Over(function, partition, order, Frame("ROWS", None, ZERO))
