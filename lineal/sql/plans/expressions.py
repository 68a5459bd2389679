"""Resolved expressions: each has a type, and each call knows the kernel code that computes it.

Expressions compare by structure, and attributes by id. What the optimizer asks of a whole tree,
its references and its traits, is gathered as the tree is built.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from lineal.types.datatypes import DataType, StructField

if TYPE_CHECKING:
    from lineal.sql.plans.logical import Plan

# Traits, as bits: an `enum.Flag` would cost more than all else that building a node does.
AGGREGATE = 1  # outside any window
WINDOW = 2
GENERATOR = 4
SUBQUERY = 8
VOLATILE = 16  # depends on which rows a partition has, and in what order
PYTHON = 32  # runs Python for most rows
ORDERED = 64  # an aggregate that depends on the order of its rows
NOW = 128  # stands for the time at which the query runs
NEEDS_OVER = 256  # a function such as `rank`, outside any window
EFFECT = 512  # must not run while the query is planned
FILE_NAME = 1024  # stands for the file that a row was read from
TIME_WINDOW = 2048  # stands for a row for each window of time that holds a timestamp

_ids = itertools.count()
_NOTHING: frozenset[int] = frozenset()


class Expr:
    __slots__ = ("_hash", "children", "details", "nullable", "references", "traits", "type")

    def __init__(
        self,
        type: DataType,
        nullable: bool,
        children: Iterable[Expr] = (),
        details: Hashable = None,
        traits: int = 0,
    ) -> None:
        """`details` is all but the children that tells two nodes of one class apart."""
        self.type, self.nullable, self.details = type, nullable, details
        self.children: tuple[Expr, ...] = tuple(children)
        references = _NOTHING
        for child in self.children:
            traits |= child.traits
            if not child.references <= references:
                references = references | child.references if references else child.references
        self.references: frozenset[int] = references
        self.traits: int = traits
        self._hash: int = hash((details, *[child._hash for child in self.children]))

    def with_children(self, children: Sequence[Expr]) -> Expr:
        return self

    def map(self, change: Callable[[Expr], Expr]) -> Expr:
        """This node over its changed children."""
        changed = [change(child) for child in self.children]
        for new, old in zip(changed, self.children):
            if new is not old:
                return self.with_children(changed)
        return self

    def substitute(self, values: Mapping[int, Expr]) -> Expr:
        """With an expression in place of each attribute whose id is in `values`."""
        if values.keys().isdisjoint(self.references):
            return self
        if isinstance(self, Attribute):
            return values[self.id]
        return self.map(lambda child: child.substitute(values))

    def walk(self) -> Iterator[Expr]:
        stack: list[Expr] = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)

    @property
    def is_constant(self) -> bool:
        return not self.references and not self.traits & ~PYTHON

    def __eq__(self, other: object) -> bool:
        pairs = [(self, other)]
        for a, b in pairs:
            if a is not b:
                if not isinstance(b, type(a)) or a._hash != b._hash or a.details != b.details:
                    return False
                if len(a.children) != len(b.children):
                    return False
                pairs += zip(a.children, b.children)
        return True

    def __hash__(self) -> int:
        return self._hash


class Attribute(Expr):
    """A column, or a variable of a lambda or a subquery. No plan defines one id twice."""

    __slots__ = ("id", "key", "metadata", "name", "qualifier")

    def __init__(
        self,
        name: str,
        type: DataType,
        nullable: bool = True,
        qualifier: tuple[str, ...] = (),
        metadata: Mapping[str, Any] | None = None,
        id: int | None = None,
    ) -> None:
        self.id = next(_ids) if id is None else id
        super().__init__(type, nullable, (), self.id)
        self.name, self.qualifier, self.metadata = name, qualifier, metadata or {}
        self.key = name.lower()
        self.references = frozenset((self.id,))

    def but(self, **changes: Any) -> Attribute:
        """The same column with another name or nullability, say. With `id=None`, a new one."""
        fields = ("name", "type", "nullable", "qualifier", "metadata", "id")
        return Attribute(**{name: getattr(self, name) for name in fields} | changes)

    def field(self) -> StructField:
        return StructField(self.name, self.type, self.nullable, dict(self.metadata))

    @classmethod
    def of(cls, field: StructField) -> Attribute:
        return cls(field.name, field.dataType, field.nullable, (), field.metadata)


class Literal(Expr):
    """A null, or a value that is no container.

    Dates count days from 1970, timestamps microseconds, and intervals months or microseconds.
    """

    __slots__ = ("value",)

    def __init__(self, value: Any, type: DataType) -> None:
        exact = repr(value) if isinstance(value, float) else value
        super().__init__(type, value is None, (), (exact, type))
        self.value = value


class Definition(Expr):
    """Gives an attribute its value."""

    __slots__ = ("attribute", "value")

    def __init__(self, attribute: Attribute, value: Expr) -> None:
        super().__init__(attribute.type, attribute.nullable, (value,), attribute.id)
        self.attribute, self.value = attribute, value

    @classmethod
    def named(cls, name: str, value: Expr, metadata: Mapping[str, Any] | None = None) -> Self:
        return cls(Attribute(name, value.type, value.nullable, (), metadata), value)

    def with_children(self, children: Sequence[Expr]) -> Definition:
        return Definition(self.attribute, children[0])


@dataclass(frozen=True)
class Python:
    """A function from Arrow arrays to an Arrow array, which the kernel calls for each batch.

    Each task has its own copy. If that has a method `start`, it is given the partition's index.
    """

    key: Hashable  # equal for two that compute the same
    function: Callable[..., Any] = field(compare=False)


class Operation(NamedTuple):
    """How to compute a call. In `code`, `{0}` is the first argument and `{py}` calls `python`."""

    name: str
    code: str
    text: str = ""  # how plans show it, if not as `name(arguments)`
    strict: bool = False  # whether any null argument is sure to give a null
    traits: int = 0
    python: Python | None = None


class Call(Expr):
    __slots__ = ("operation",)

    def __init__(
        self, operation: Operation, arguments: Iterable[Expr], type: DataType, nullable: bool
    ) -> None:
        super().__init__(type, nullable, arguments, (operation, type), operation.traits)
        self.operation = operation

    def with_children(self, children: Sequence[Expr]) -> Call:
        return Call(self.operation, children, self.type, self.nullable)


class Lambda(Expr):
    """An argument of a higher-order function. Its parameters have negative ids."""

    __slots__ = ("parameters",)

    def __init__(self, parameters: Sequence[Attribute], body: Expr) -> None:
        ids = tuple(each.id for each in parameters)
        super().__init__(body.type, body.nullable, (body,), ids)
        self.parameters = parameters
        self.references = body.references.difference(ids)

    def with_children(self, children: Sequence[Expr]) -> Lambda:
        return Lambda(self.parameters, children[0])


class Ordering(Expr):
    __slots__ = ("ascending", "key", "nulls_first")

    def __init__(self, key: Expr, ascending: bool = True, nulls_first: bool = True) -> None:
        super().__init__(key.type, key.nullable, (key,), (ascending, nulls_first))
        self.key, self.ascending, self.nulls_first = key, ascending, nulls_first

    def with_children(self, children: Sequence[Expr]) -> Ordering:
        return Ordering(children[0], self.ascending, self.nulls_first)

    @property
    def direction(self) -> str:
        nulls = "FIRST" if self.nulls_first else "LAST"
        return f"{'ASC' if self.ascending else 'DESC'} NULLS {nulls}"


class Reduction(NamedTuple):
    """One of the kernel's aggregate or window functions. Spark's are expressions over these."""

    name: str
    function: str
    # The function that combines its results for parts of a group, if there is one.
    merge: str = ""
    finish: str = "{}"  # code around the whole call
    traits: int = 0
    ignore_nulls: bool = False


class Aggregation(Expr):
    """Of no rows it is null, unless it cannot be: then it counts, and is zero."""

    __slots__ = ("arguments", "distinct", "order", "reduction", "where")

    def __init__(
        self,
        reduction: Reduction,
        arguments: Sequence[Expr],
        type: DataType,
        nullable: bool = True,
        distinct: bool = False,
        where: Expr | None = None,
        order: Sequence[Expr] = (),
    ) -> None:
        children = [*arguments, *order, *([where] if where else [])]
        details = reduction, type, distinct, len(arguments), len(order)
        super().__init__(type, nullable, children, details, reduction.traits | AGGREGATE)
        self.reduction, self.arguments, self.distinct = reduction, arguments, distinct
        self.where, self.order = where, order

    def with_children(self, children: Sequence[Expr]) -> Aggregation:
        count = len(self.arguments)
        arguments, order = children[:count], children[count : count + len(self.order)]
        where = children[-1] if self.where else None
        return Aggregation(
            self.reduction, arguments, self.type, self.nullable, self.distinct, where, order
        )


class Over(Expr):
    """An aggregation over a window. Its children are the aggregation's, and then the window's."""

    __slots__ = ("frame", "function", "order", "partition")

    def __init__(
        self, function: Aggregation, partition: Sequence[Expr], order: Sequence[Expr], frame: Frame
    ) -> None:
        bounds = [each for each in frame[1:] if each is not None]
        details = function.details, len(partition), len(order), frame
        children = [*function.children, *partition, *order, *bounds]
        traits = WINDOW | function.reduction.traits & ORDERED
        super().__init__(function.type, function.nullable, children, details, traits)
        self.function, self.partition, self.order, self.frame = function, partition, order, frame

    def with_children(self, children: Sequence[Expr]) -> Over:
        first = len(self.function.children)
        second = first + len(self.partition)
        function, order = self.function.with_children(children[:first]), children[second:]
        return Over(function, children[first:second], order[: len(self.order)], self.frame)


class Frame(NamedTuple):
    """Offsets from the current row: negative before it, and `None` without bound."""

    unit: str  # ROWS or RANGE
    start: Literal | None
    end: Literal | None


class Generator(Expr):
    """A row for each item of an array. Its columns are made of the item and its position."""

    __slots__ = ("columns", "item", "outer", "position")

    def __init__(
        self,
        array: Expr,
        item: Attribute,
        position: Attribute,
        columns: Sequence[tuple[str, Expr]],
        outer: bool,
    ) -> None:
        super().__init__(item.type, True, (array,), item.id, GENERATOR)
        self.item, self.position, self.columns, self.outer = item, position, columns, outer

    def with_children(self, children: Sequence[Expr]) -> Generator:
        return Generator(children[0], self.item, self.position, self.columns, self.outer)


class Subquery(Expr):
    """A plan that is run for each row, with `parameters` set to `arguments`.

    Its kind is `scalar`, `exists`, or `in`, which looks for `values` among the plan's rows.
    """

    __slots__ = ("arguments", "kind", "parameters", "plan", "values")

    def __init__(
        self,
        kind: str,
        plan: Plan,
        parameters: Sequence[Attribute],
        children: Sequence[Expr],
        type: DataType,
        nullable: bool,
    ) -> None:
        super().__init__(type, nullable, children, (kind, plan), SUBQUERY)
        self.kind, self.plan, self.parameters = kind, plan, parameters
        self.arguments, self.values = children[: len(parameters)], children[len(parameters) :]

    def with_children(self, children: Sequence[Expr]) -> Subquery:
        return Subquery(self.kind, self.plan, self.parameters, children, self.type, self.nullable)


def references_of(expressions: Iterable[Expr]) -> set[int]:
    return set().union(*[each.references for each in expressions])
