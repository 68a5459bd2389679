"""A column as `repr` shows it in PySpark, where an operator is written like any other call."""

from lineal.sql.library.registry import PYTHON_ONLY
from lineal.sql.plans import syntax as s
from lineal.sql.plans.types import type_sql

_NAMES = {"not": "!", "isnull": "isNull", "isnotnull": "isNotNull", "isnan": "isNaN"}


def text_of(node: s.Syntax) -> str:
    match node:
        case s.Constant(literal) if isinstance(literal.value, str):
            return f"'{literal.value}'"
        case s.Pinned(attribute=attribute):
            return ".".join([*attribute.qualifier, str(node)])
        case s.Apply("[]", (owner, key)):
            return f"{text_of(owner)}[{text_of(key)}]"
        case s.Apply("case", arguments):
            parts = [text_of(each) for each in arguments]
            branches = "".join(f" WHEN {a} THEN {b}" for a, b in zip(parts[::2], parts[1::2]))
            return f"CASE{branches}{f' ELSE {parts[-1]}' * (len(parts) % 2)} END"
        case s.Apply(function, arguments):
            name = str(function).removeprefix(PYTHON_ONLY).removeprefix("#")
            return f"{_NAMES.get(name, name)}({', '.join(map(text_of, arguments))})"
        case s.Cast(value, kind, form) if form != "LITERAL":
            return f"{form}({text_of(value)} AS {type_sql(kind)})"
        case s.Alias(value) | s.SortKey(value):
            return text_of(value) + str(node).removeprefix(str(value))
        case s.Windowed(function, partition, order):
            keys = [each if isinstance(each, s.SortKey) else s.SortKey(each) for each in order]
            clauses = {"PARTITION BY": partition, "ORDER BY": keys}
            said = (f"{word} {', '.join(map(text_of, x))}" for word, x in clauses.items() if x)
            return f"{text_of(function)} OVER ({' '.join(said)})"
    return str(node)
