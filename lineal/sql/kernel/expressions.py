"""Expressions as kernel code. This is the only place where a user's value becomes query text."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from lineal.sql.kernel.types import kernel_type, sortable
from lineal.sql.plans import expressions as e
from lineal.sql.plans.logic import all_of, any_of, cannot_raise, case, is_not_null, name_of
from lineal.types import datatypes as t

# An argument that is used twice is written out twice up to this length, and named beyond it.
_LONGEST_REPEAT = 160
_DECISIVE = {"and": "FALSE", "or": "TRUE"}


class PythonCall(NamedTuple):
    python: e.Python
    parameters: tuple[t.DataType, ...]
    result: t.DataType
    has_effects: bool


def quoted(text: str) -> str:
    if text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    return f"decode(from_hex('{text.encode().hex()}'))"


def literal_code(value: Any, kind: t.DataType) -> str:
    match kind:
        case _ if value is None:
            code = "NULL"
        case t.BooleanType():
            code = str(value).lower()
        case t.StringType():
            code = quoted(value)
        case t.BinaryType():
            return f"from_hex('{value.hex()}')"
        case t.DateType():
            return f"make_date({value:d})"
        case t.TimestampType() | t.TimestampNTZType():
            return f"make_timestamp({value:d})"
        case t.TimeType():
            code = f"make_timestamp({value:d})"
        case t.DecimalType():
            code = f"'{value:f}'"
        case t.FloatType() | t.DoubleType():
            code = f"'{float(value)!r}'"
        case _:
            code = f"({value:d})" if value < 0 else f"{value:d}"
    return f"{code}::{kernel_type(kind)}"


class Coder:
    """Writes expressions, and notes the Python functions that they call."""

    def __init__(self) -> None:
        self.functions: dict[PythonCall, str] = {}
        self._variables = self._depth = 0
        self.deepest = 0  # nesting of calls

    def code(self, node: e.Expr) -> str:
        match node:
            case e.Attribute():
                return f"c{node.id}" if node.id >= 0 else f"x{-node.id}"
            case e.Literal():
                return literal_code(node.value, node.type)
            case e.Call():
                code = self._call(_lazy(node) if name_of(node) in _DECISIVE else node)
                if isinstance(node.type, t.BooleanType) and name_of(node) != "raise_error":
                    return code
                return f"CAST({code} AS {kernel_type(node.type)})"
            case e.Definition():
                return f"{self.code(node.value)} AS c{node.attribute.id}"
            case e.Lambda():
                return f"lambda {self.listed(node.parameters)}: {self.code(node.children[0])}"
            case e.Ordering():
                return f"{sortable(self.code(node.key), node.type)} {node.direction}"
            case e.Aggregation():
                return self._aggregation(node, "")
            case e.Over():
                return self._aggregation(node.function, f" OVER ({self._window(node)})")
        raise AssertionError(f"a {type(node).__name__} is left in the plan")

    def condition(self, node: e.Expr) -> str:
        """Where rows are chosen, the kernel's own AND and OR skip those that are settled."""
        if (name := name_of(node)) not in _DECISIVE:
            return self.code(node)
        return f"({f' {name.upper()} '.join([self.condition(each) for each in node.children])})"

    def listed(self, nodes: Sequence[e.Expr]) -> str:
        return ", ".join([self.code(each) for each in nodes])

    def _call(self, call: e.Call) -> str:
        template, python = call.operation.code, call.operation.python
        self._depth += 1
        self.deepest = max(self.deepest, self._depth)
        arguments = [self.code(each) for each in call.children]
        self._depth -= 1
        named: dict[str, str] = {}
        # TRY would hide the errors of its arguments too.
        guarded = "TRY(" in template
        for place in range(len(arguments)) if guarded else _repeated(template, len(arguments)):
            child, code = call.children[place], arguments[place]
            costly = len(code) > _LONGEST_REPEAT or child.traits & (e.VOLATILE | e.PYTHON)
            if (costly or guarded) and not isinstance(child, e.Lambda | e.Literal | e.Attribute):
                self._variables += 1
                arguments[place] = f"v{self._variables}"
                named[arguments[place]] = code
        py = ""
        if python:
            types = tuple(each.type for each in call.children)
            effects = bool(call.operation.traits & (e.VOLATILE | e.EFFECT))
            key = PythonCall(python, types, call.type, effects)
            name = self.functions.setdefault(key, f"python_{len(self.functions)}")
            # The first argument tells a function of no others how many rows there are.
            py = f"{name}({', '.join(['true', *arguments])})"
        code = template.format(*arguments, py=py)
        if named:
            return f"invoke(lambda {', '.join(named)}: {code}, {', '.join(named.values())})"
        return code

    def _aggregation(self, node: e.Aggregation, over: str) -> str:
        reduction = node.reduction
        arguments = list(node.arguments)
        if node.where and not reduction.traits & e.NEEDS_OVER:  # FILTER guards them, as in Spark
            for place, each in enumerate(arguments):
                if not (cannot_raise(each) or each.is_constant or node.where == is_not_null(each)):
                    arguments[place] = case([(node.where, each)], e.Literal(None, each.type))
        inside = "DISTINCT " * node.distinct + self.listed(arguments)
        if node.order:
            inside += f" ORDER BY {self.listed(node.order)}"
        code = f"{reduction.function}({inside}{' IGNORE NULLS' * reduction.ignore_nulls})"
        if node.where:
            code += f" FILTER (WHERE {self.code(node.where)})"
        return f"CAST({reduction.finish.format(code + over)} AS {kernel_type(node.type)})"

    def _window(self, node: e.Over) -> str:
        clauses = [f"PARTITION BY {self.listed(node.partition)}"] if node.partition else []
        if node.order:
            clauses.append(f"ORDER BY {self.listed(node.order)}")
        unit, start, end = node.frame
        bounds = _bound(start, "PRECEDING"), _bound(end, "FOLLOWING")
        return " ".join([*clauses, f"{unit} BETWEEN {bounds[0]} AND {bounds[1]}"])


def _lazy(call: e.Call) -> e.Call:
    """An AND or OR that computes no operand which may raise, once an earlier one has decided."""
    name, parts = call.operation.name, call.children
    if all(map(cannot_raise, parts[1:])):
        return call
    connect, half = all_of if name == "and" else any_of, len(parts) // 2
    decided = _DECISIVE[name]
    code = f"CASE WHEN {{0}} IS {decided} THEN {decided} ELSE {{0}} {name.upper()} {{1}} END"
    halves = connect(parts[:half]), connect(parts[half:])
    return e.Call(e.Operation(name, code), halves, call.type, call.nullable)


def _bound(offset: e.Literal | None, side: str) -> str:
    if offset is None:
        return f"UNBOUNDED {side}"
    if not offset.value:
        return "CURRENT ROW"
    size = literal_code(abs(offset.value), offset.type)
    if isinstance(offset.type, t.AnsiIntervalType):
        size = f"to_{'months' if 'year' in offset.type.UNITS else 'microseconds'}({size})"
    return f"{size} {'PRECEDING' if offset.value < 0 else 'FOLLOWING'}"


@lru_cache(maxsize=4096)
def _repeated(template: str, count: int) -> list[int]:
    uses = Counter(re.findall(r"\{(\d+|py)\}", template))
    return [place for place in range(count) if uses[str(place)] + uses["py"] > 1]
