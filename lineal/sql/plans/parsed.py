"""Parsed plans: what SQL text and DataFrame calls both become, for the analyzer to resolve."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from lineal.sql.plans.logical import Plan, node
from lineal.sql.plans.syntax import Syntax
from lineal.types.datatypes import StructType


class Relation:
    pass


@node
class Analyzed(Relation):
    """A DataFrame, as the input of a further call."""

    plan: Plan
    written: Relation | None


@node
class UnresolvedRelation(Relation):
    name: tuple[str, ...]


@node
class TableFunction(Relation):
    call: Syntax


@node
class Values(Relation):
    rows: Sequence[Sequence[Syntax]]


@node
class OneRowRelation(Relation):
    pass


@node
class SubqueryAlias(Relation):
    child: Relation
    name: str | None
    columns: Sequence[str] = ()


@node
class Project(Relation):
    child: Relation
    items: Sequence[Syntax]
    qualify: Syntax | None = None


@node
class WithColumns(Relation):
    """Replace or add columns, by name."""

    child: Relation
    columns: Sequence[tuple[str, Syntax]]


@node
class Aggregate(Relation):
    child: Relation
    items: Sequence[Syntax]
    # `None` groups by all items that aggregate nothing.
    keys: Sequence[Syntax] | None
    # Each grouping set, as positions among the keys.
    sets: Sequence[Sequence[int]] | None = None
    having: Syntax | None = None
    qualify: Syntax | None = None
    # Whether a whole number among the keys is the position of an item.
    ordinals: bool = False


@node
class Filter(Relation):
    child: Relation
    condition: Syntax


@node
class Join(Relation):
    left: Relation
    right: Relation
    kind: str  # a value of `logical.JOIN_KINDS`
    condition: Syntax | None = None
    using: Sequence[str] = ()
    natural: bool = False
    lateral: bool = False


@node
class LateralView(Relation):
    child: Relation
    call: Syntax
    outer: bool
    name: str | None
    columns: Sequence[str]


@node
class SetOperation(Relation):
    left: Relation
    right: Relation
    kind: str  # union, intersect or except
    distinct: bool


@node
class Distinct(Relation):
    child: Relation
    keys: Sequence[Syntax] | None = None


@node
class Sort(Relation):
    child: Relation
    keys: Sequence[Syntax]
    whole: bool = True  # or else each partition on its own
    ordinals: bool = False


@node
class Limit(Relation):
    child: Relation
    count: Syntax | None
    offset: Syntax | None = None


@node
class Repartition(Relation):
    child: Relation
    method: str  # a method of `logical.Repartition`
    count: int | None
    keys: Sequence[Syntax] = ()


@node
class Hint(Relation):
    child: Relation
    name: str
    arguments: Sequence[Syntax] = ()


@node
class MapBatches(Relation):
    """See `logical.MapBatches`."""

    inputs: Sequence[Relation]
    name: str
    function: Callable[..., Any]
    schema: StructType
    keys: Sequence[Sequence[Syntax]] | None = None


@node
class With(Relation):
    child: Relation
    tables: Mapping[str, Relation]


@node
class Rewrite(Relation):
    """A step such as PIVOT, which can be spelled out once the columns of its input are known."""

    child: Relation
    name: str
    expand: Callable[[Analyzed], Relation]
