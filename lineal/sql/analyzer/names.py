"""What the names in an expression mean: variables, columns, fields, aliases and stars."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence

from lineal.sql.analyzer import scope
from lineal.sql.analyzer.context import Context, Resolved
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.library.registry import functions
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of
from lineal.sql.plans import expressions as e
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.plans.logical import Join, Plan
from lineal.types.datatypes import StructType

VARIABLE = "namedlambdavariable()"


class Names(ABC):
    """`hidden` gives the plans below whose columns may be named too. See `exposing`."""

    def __init__(
        self,
        context: Context,
        plan: Plan,
        hidden: Callable[[Plan], Iterable[Plan]] = scope.joined_levels,
    ) -> None:
        self.context, self.plan, self._hidden = context, plan, hidden
        self.settings = context.settings
        self.aliases: dict[str, Resolved] = {}  # for names that no column has
        self.preferred: dict[str, Resolved] = {}  # before the columns
        self.used_hidden = False
        self._variables: dict[str, e.Expr] = {}
        self._lambdas = [0]

    def site(self, name: str = "") -> Site:
        return Site(self.settings, name, self._lambdas)

    @abstractmethod
    def resolve(self, node: s.Syntax) -> Resolved: ...

    def find(self, node: s.Syntax) -> Resolved | None:
        found = None
        if isinstance(node, s.Pinned):
            found = self._pinned(node)
        elif isinstance(node, s.Name):
            found = self._named(node.parts)
        if found or not (enclosing := self.context.enclosing):
            return found
        return enclosing.find(node)

    def _levels(self) -> Iterator[Plan]:
        yield self.plan
        yield from self._hidden(self.plan)

    def _named(self, parts: Sequence[str]) -> Resolved | None:
        key, label = parts[0].lower(), ".".join(parts)
        if key in self._variables:
            start = Resolved(self._variables[key], VARIABLE, parts[0])
            return self._fields(start, parts[1:], ".".join([VARIABLE, *parts[1:]]))
        if key in self.preferred:
            return self._fields(self.preferred[key], parts[1:], label)
        for level in self._levels():
            if isinstance(level, scope.HiddenKeys) and len(parts) != 2:
                continue
            if found := scope.find(level, parts, self.settings):
                column, fields = found
                return self._fields(
                    self._column(column, level), fields, ".".join([column.name, *fields])
                )
        return self._fields(self.aliases[key], parts[1:], label) if key in self.aliases else None

    def _column(self, column: e.Attribute, level: Plan) -> Resolved:
        if level is not self.plan:
            self.used_hidden = True
            if isinstance(level, Join | scope.HiddenKeys):  # an outer join may lie between
                column = column.but(nullable=True)
        return Resolved(column, column.name, column.name, column.metadata)

    def _fields(self, start: Resolved, names: Sequence[str], label: str) -> Resolved:
        value = start.value
        for name in names:
            site = self.site(".")
            site.labels = [start.label, name]
            value = site.bind(functions()["."], [value, e.Literal(name, k.STRING)])
        return Resolved(value, label, names[-1]) if names else start._replace(label=label)

    def _pinned(self, node: s.Pinned, choice: int | None = None) -> Resolved | None:
        ids = [node.attribute.id]
        if self.plan.has_copies:
            ids = scope.pinned_ids(
                self.plan, node, lambda id: any(id in x.ids for x in self._levels())
            )
        if len(ids) > 1 and (choice is None or len(ids) > 2):
            raise AnalysisException(
                f"[AMBIGUOUS_COLUMN_REFERENCE] The column `{node}` is on both sides of a join. "
                'Name each side, as in df.alias("a"), and refer to col("a.id")'
            )
        wanted = ids[choice or 0] if len(ids) > 1 else ids[0]
        for level in self._levels():
            if wanted in level.ids:
                column = level.output[level.output.index(node.attribute.but(id=wanted))]
                found = self._column(column.but(name=node.attribute.name), level)
                return self._fields(found, node.fields, str(node))
        return None

    def _star(self, star: s.Star) -> list[Resolved]:
        if star.columns is not None:
            return [self.resolve(each) for each in star.columns]
        found = [self._column(each, self.plan) for each in self.plan.output]
        if star.qualifier:
            found = self._qualified(star.qualifier)
        for each in star.excluded:
            dropped = self.resolve(each).value
            if not any(column.value == dropped for column in found):
                raise UnsupportedOperationException(f"* EXCEPT can only name a column, not {each}")
            found = [column for column in found if column.value != dropped]
        return found

    def _qualified(self, qualifier: tuple[str, ...]) -> list[Resolved]:
        found: dict[e.Expr, Resolved] = {}
        joins = [each for each in scope.joined_levels(self.plan) if isinstance(each, Join)]
        for level in reversed([self.plan, *joins]):
            for each in level.output:
                if scope.is_qualified(each, qualifier, self.settings):
                    found[each] = self._column(each, level)
        if found:
            return list(found.values())
        struct = self.find(s.Name(qualifier))
        if not struct or not isinstance(kind := struct.value.type, StructType):
            raise AnalysisException(
                f"[CANNOT_RESOLVE_STAR_EXPAND] {scope.backticked(qualifier)} is no table or struct"
            )
        fields = enumerate(kind.names)
        return [Resolved(field_of(struct.value, n), f"{struct.label}.{x}", x) for n, x in fields]
