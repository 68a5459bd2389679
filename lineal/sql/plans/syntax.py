"""Expressions as they were written, in SQL or with `Column`. No name in them is resolved."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lineal.sql.errors import AnalysisException
from lineal.sql.plans.expressions import Attribute, Frame, Literal
from lineal.sql.plans.literals import literal_text
from lineal.sql.plans.types import type_sql
from lineal.types.datatypes import DataType

if TYPE_CHECKING:
    from lineal.sql.library.registry import Function
    from lineal.sql.plans.logical import Plan
    from lineal.sql.plans.parsed import Relation


class Syntax:
    pass


def listed(items: Sequence[object]) -> str:
    return ", ".join([str(each) for each in items])


@dataclass(frozen=True)
class Name(Syntax):
    parts: tuple[str, ...]

    def __str__(self) -> str:
        return ".".join(self.parts)


@dataclass(frozen=True)
class Pinned(Syntax):
    """A column that was taken from one DataFrame, as in `df["a"]`."""

    plan: Plan
    attribute: Attribute
    fields: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ".".join([self.attribute.name, *self.fields])


@dataclass(frozen=True)
class Star(Syntax):
    qualifier: tuple[str, ...] = ()
    excluded: Sequence[Syntax] = ()
    # Exactly these columns, as in `df["*"]`.
    columns: Sequence[Syntax] | None = None

    def __str__(self) -> str:
        return ".".join([*self.qualifier, "*"])


@dataclass(frozen=True)
class Constant(Syntax):
    literal: Literal

    def __str__(self) -> str:
        return literal_text(self.literal)


@dataclass(frozen=True)
class Apply(Syntax):
    """A function or an operator."""

    function: str | Function
    arguments: Sequence[Syntax] = ()
    distinct: bool = False
    where: Syntax | None = None
    ignore_nulls: bool | None = None  # false for an explicit RESPECT NULLS
    order: Sequence[Syntax] = ()

    def __str__(self) -> str:
        name, given = str(self.function), self.arguments
        if name in ("[]", "."):
            return f"{given[0]}[{given[1]}]"
        if len(given) == 2 and (name in ("and", "or") or not name[0].isalpha()):
            return f"({given[0]} {name.upper()} {given[1]})"
        return f"{name}({'DISTINCT ' * self.distinct}{listed(given)})"


@dataclass(frozen=True)
class Keyword(Syntax):
    """An argument that is given by name."""

    name: str
    value: Syntax

    def __str__(self) -> str:
        return f"{self.name} => {self.value}"


@dataclass(frozen=True)
class Cast(Syntax):
    value: Syntax
    type: DataType
    # CAST, TRY_CAST, or LITERAL for the likes of DATE '2020-01-01'.
    form: str = "CAST"

    def __str__(self) -> str:
        if self.form == "LITERAL":
            return f"{type_sql(self.type)} '{self.value}'"
        return f"{self.form}({self.value} AS {type_sql(self.type)})"


@dataclass(frozen=True)
class Alias(Syntax):
    value: Syntax
    names: tuple[str, ...]  # several only for a generator
    metadata: Mapping[str, Any] | None = None

    def __str__(self) -> str:
        names = self.names[0] if len(self.names) == 1 else f"({listed(self.names)})"
        return f"{self.value} AS {names}"


@dataclass(frozen=True)
class SortKey(Syntax):
    value: Syntax
    ascending: bool = True
    nulls_first: bool = True

    def __str__(self) -> str:
        nulls = "FIRST" if self.nulls_first else "LAST"
        return f"{self.value} {'ASC' if self.ascending else 'DESC'} NULLS {nulls}"


@dataclass(frozen=True)
class Arrow(Syntax):
    """A lambda."""

    parameters: tuple[str, ...]
    body: Syntax

    def __str__(self) -> str:
        return f"({listed(self.parameters)}) -> {self.body}"


@dataclass(frozen=True)
class Windowed(Syntax):
    function: Syntax
    partition: Sequence[Syntax] = ()
    order: Sequence[Syntax] = ()
    frame: Frame | None = None

    def __str__(self) -> str:
        clauses = {"PARTITION BY": self.partition, "ORDER BY": self.order}
        text = " ".join(f"{word} {listed(items)}" for word, items in clauses.items() if items)
        return f"{self.function} OVER ({text})"


@dataclass(frozen=True)
class Nested(Syntax):
    """A subquery: `scalar`, `exists`, or `in` with the values to look for."""

    kind: str
    query: Relation
    values: Sequence[Syntax] = ()

    def __str__(self) -> str:
        return f"({listed(self.values)}) IN subquery" if self.values else f"{self.kind}-subquery"


def apply(name: str, *arguments: Syntax) -> Apply:
    return Apply(name, arguments)


def name_parts(text: str) -> tuple[str, ...]:
    """The parts of a name such as ``a.`b.c` ``."""
    if "`" not in text and "." not in text:
        return (text,)
    part = r"`((?:[^`]|``)*)`|([^.`]+)"
    if not re.fullmatch(rf"(?:{part})(?:\.(?:{part}))*", text):
        raise AnalysisException(
            f"[INVALID_ATTRIBUTE_NAME_SYNTAX] {text!r} is no name. Put backticks around one that "
            "holds a dot, and double any backtick inside it"
        )
    return tuple(bare or quoted.replace("``", "`") for quoted, bare in re.findall(part, text))
