"""Logical plans. The analyzer makes them, and each optimizer rule maps one to another.

Every attribute id is defined at one place in a plan. A subtree that is needed twice is copied
with `refreshed`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter, is_not
from typing import Any, Self, TypeVar, dataclass_transform

from lineal.sql.plans.expressions import Attribute, Definition, Expr, references_of
from lineal.sql.plans.logic import TRUE
from lineal.sql.plans.sources import Predicate, Request, Source
from lineal.types.datatypes import StructType

T = TypeVar("T")

JOIN_KINDS = {"inner": "Inner", "cross": "Cross", "left": "LeftOuter", "right": "RightOuter"}
JOIN_KINDS |= {"full": "FullOuter", "semi": "LeftSemi", "anti": "LeftAnti", "mark": "ExistenceJoin"}


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
def node(cls: type[T]) -> type[T]:
    """Nodes compare by identity."""
    return dataclass(frozen=True, eq=False)(cls)


class Plan:
    """A subclass names its fields that hold expressions in `_computed`."""

    _computed: tuple[str, ...] = ()
    __dataclass_fields__: dict[str, Any]

    @property
    def children(self) -> Sequence[Plan]:
        return ()

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        raise NotImplementedError

    @property
    def defined(self) -> Sequence[Attribute]:
        """The attributes that first appear here."""
        return ()

    def with_children(self, children: Sequence[Plan]) -> Self:
        return self

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)  # type: ignore[type-var]

    def map(self, change: Callable[[Plan], Plan]) -> Self:
        """This node over its changed children."""
        changed = [change(child) for child in self.children]
        for new, old in zip(changed, self.children):
            if new is not old:
                return self.with_children(changed)
        return self

    @cached_property
    def expressions(self) -> Sequence[Expr]:
        values = [getattr(self, name) for name in self._computed]
        return [
            each for value in values for each in ([value] if isinstance(value, Expr) else value)
        ]

    def map_expressions(self, change: Callable[[Expr], Expr]) -> Self:
        """With each expression changed. Of a definition, that is its value."""

        def changed(each: Expr) -> Expr:
            return each.map(change) if isinstance(each, Definition) else change(each)

        changes: dict[str, Any] = {}
        for name in self._computed:
            old = getattr(self, name)
            if isinstance(old, Expr):
                if (new := changed(old)) is not old:
                    changes[name] = new
                continue
            several = [changed(each) for each in old]
            if any(map(is_not, several, old)):
                changes[name] = several
        return self.but(**changes) if changes else self

    def walk(self) -> Iterator[Plan]:
        stack: list[Plan] = [self]
        while stack:
            yield (plan := stack.pop())
            stack += reversed(plan.children)

    @cached_property
    def ids(self) -> frozenset[int]:
        return frozenset(map(attrgetter("id"), self.output))

    @cached_property
    def lower_names(self) -> tuple[str, ...]:
        return tuple(map(attrgetter("key"), self.output))

    @cached_property
    def traits(self) -> int:
        """Those of this node's own expressions."""
        traits = 0
        for each in self.expressions:
            traits |= each.traits
        return traits

    @cached_property
    def free(self) -> frozenset[int]:
        """The attributes that it uses and nothing in it defines: a subquery's parameters."""
        used = references_of(self.expressions).difference([each.id for each in self.defined])
        below = [child.free for child in self.children]
        return frozenset(used.difference(*[child.ids for child in self.children]).union(*below))

    @cached_property
    def depth(self) -> int:
        return 1 + max([child.depth for child in self.children], default=0)

    @cached_property
    def origin(self) -> object:
        """The same object for a node and for its copies by `refreshed`."""
        return object()

    @cached_property
    def has_copies(self) -> bool:
        return True in [child.has_copies for child in self.children]

    @property
    def schema(self) -> StructType:
        return StructType([each.field() for each in self.output])


@node
class Unary(Plan):
    child: Plan

    @property
    def children(self) -> Sequence[Plan]:
        return (self.child,)

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        return (*self.child.output, *self.defined)

    def with_children(self, children: Sequence[Plan]) -> Self:
        return self.but(child=children[0])


@node
class Scan(Plan):
    source: Source
    attributes: Sequence[Attribute]
    columns: Sequence[int]  # the source's, for each attribute
    predicates: Sequence[Predicate] = ()
    limit: int | None = None

    @classmethod
    def of(cls, source: Source) -> Scan:
        return cls(
            source, [Attribute.of(each) for each in source.schema], range(len(source.schema))
        )

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        return tuple(self.attributes)

    @property
    def defined(self) -> Sequence[Attribute]:
        return self.attributes

    @property
    def request(self) -> Request:
        return Request(self.columns, self.predicates, self.limit)


@node
class Project(Unary):
    """Computes its definitions in order, so one may use those before it, and gives `columns`."""

    definitions: Sequence[Definition]
    columns: Sequence[Attribute]
    # Whether `a.key` and `a.*` still mean the child's columns, as after a join with USING.
    transparent: bool = False
    _computed = ("definitions",)

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        return tuple(self.columns)

    @property
    def defined(self) -> Sequence[Attribute]:
        return [each.attribute for each in self.definitions]


@node
class Filter(Unary):
    condition: Expr
    _computed = ("condition",)


@node
class Aggregate(Unary):
    """A row for each distinct value of `keys`, which are the child's columns; or one row in all."""

    keys: Sequence[Attribute]
    aggregates: Sequence[Definition]
    # What the analyzer needs in order to add to it; see `analyzer.grouping`.
    grouping: Grouping | None = field(default=None, repr=False)
    _computed = ("keys", "aggregates")

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        return (*self.keys, *self.defined)

    @property
    def defined(self) -> Sequence[Attribute]:
        return [each.attribute for each in self.aggregates]


@node
class Deduplicate(Unary):
    """The first row for each value of the keys. The optimizer makes an aggregate of it."""

    keys: Sequence[Expr]
    _computed = ("keys",)


@node
class Grouping:
    keys: Mapping[Expr, Attribute]  # each key as it was written, and its column
    id: Attribute | None  # which grouping set a row is of, if there are several
    sets: Sequence[Collection[int]]  # each as positions among the keys


@node
class Window(Unary):
    """Adds columns, each an `Over`, and all with the same partitions."""

    definitions: Sequence[Definition]
    _computed = ("definitions",)

    @property
    def defined(self) -> Sequence[Attribute]:
        return [each.attribute for each in self.definitions]

    @property
    def partition(self) -> Sequence[Expr]:
        return self.definitions[0].value.partition  # type: ignore[attr-defined,no-any-return]


@node
class Generate(Unary):
    """Repeats a row for each item of its array. If `outer`, a row without items is kept."""

    array: Expr
    item: Attribute
    position: Attribute
    outer: bool = False
    _computed = ("array",)

    @property
    def defined(self) -> Sequence[Attribute]:
        return self.item, self.position


@node
class Sort(Unary):
    order: Sequence[Expr]
    whole: bool = True
    _computed = ("order",)


@node
class Limit(Unary):
    count: int | None
    offset: int = 0


@node
class Repartition(Unary):
    """By the method `hash` or `range` of some keys, `deal`, or `coalesce`."""

    method: str
    count: int | None
    keys: Sequence[Expr] = ()
    _computed = ("keys",)


@node
class SubqueryAlias(Unary):
    name: tuple[str, ...]

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        return tuple([each.but(qualifier=self.name) for each in self.child.output])


@node
class Hint(Unary):
    strategy: str  # for the join that its rows go into: `broadcast` or `shuffle`


@node
class Join(Plan):
    """Its kind is a key of `JOIN_KINDS`. A mark join adds whether each left row has a match."""

    left: Plan
    right: Plan
    kind: str
    condition: Expr = TRUE
    mark: Attribute | None = None
    # If given, `right` is run for each row of `left` with these parameters.
    lateral: Sequence[Definition] = ()
    _computed = ("condition", "lateral")

    @property
    def children(self) -> Sequence[Plan]:
        return self.left, self.right

    def with_children(self, children: Sequence[Plan]) -> Self:
        return self.but(left=children[0], right=children[1])

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        if self.kind in ("semi", "anti", "mark"):
            return (*self.left.output, *([self.mark] if self.mark else []))
        left = _optional(self.left.output, self.kind in ("right", "full"))
        return (*left, *_optional(self.right.output, self.kind in ("left", "full")))

    @property
    def defined(self) -> Sequence[Attribute]:
        return [self.mark] if self.mark else [each.attribute for each in self.lateral]

    @cached_property
    def free(self) -> frozenset[int]:
        used = references_of(self.expressions) | self.left.free | self.right.free
        return frozenset(
            used.difference(self.left.ids, self.right.ids, [a.id for a in self.defined])
        )


@node
class Nary(Plan):
    inputs: Sequence[Plan]

    @property
    def children(self) -> Sequence[Plan]:
        return self.inputs

    def with_children(self, children: Sequence[Plan]) -> Self:
        return self.but(inputs=children)


@node
class Union(Nary):
    """Its columns have the ids of its first input's, which are all different."""

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        columns = zip(*[each.output for each in self.inputs])
        return tuple([_optional(c[:1], any(each.nullable for each in c))[0] for c in columns])


@node
class MapBatches(Nary):
    """Python, from the batches of a partition of each input to other batches.

    `function` takes an iterator of batches for each input, in the types of `to_arrow`. If `keys`
    is given, it is how many last columns of each input are keys: equal ones are in one partition,
    whose rows are sorted by them.
    """

    name: str
    function: Callable[..., Any]
    attributes: Sequence[Attribute]
    keys: int | None = None

    @cached_property
    def output(self) -> tuple[Attribute, ...]:
        return tuple(self.attributes)

    @property
    def defined(self) -> Sequence[Attribute]:
        return self.attributes


def _optional(attributes: Sequence[Attribute], wanted: bool) -> Sequence[Attribute]:
    if not wanted:
        return attributes
    return [each if each.nullable else each.but(nullable=True) for each in attributes]
