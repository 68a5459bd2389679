"""Resolving one expression against the columns of a plan."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any

from lineal.sql.analyzer import scope, windows
from lineal.sql.analyzer.context import Enclosing, Resolved
from lineal.sql.analyzer.names import VARIABLE, Names
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.kernel.constants import evaluate
from lineal.sql.library.comparison import comparable
from lineal.sql.library.registry import PYTHON_ONLY, Function, functions
from lineal.sql.library.site import Callback, Site
from lineal.sql.library.spark_names import SPARK_FUNCTIONS
from lineal.sql.limits import MOST_EXPRESSION_DEPTH, too_deep
from lineal.sql.plans import expressions as e
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.plans.building import selected
from lineal.sql.plans.literals import literal_text
from lineal.sql.plans.logical import Join

_WITHOUT_BRACKETS = {f"current_{each}" for each in ("date", "time", "timestamp", "user")}


class Resolver(Names):
    _depth = 0

    def value(self, node: s.Syntax) -> e.Expr:
        return self.resolve(node).value

    def ordering(self, node: s.Syntax) -> e.Ordering:
        key = node if isinstance(node, s.SortKey) else s.SortKey(node)
        return ordering_of(self.value(key.value), key)

    def expand(self, nodes: Sequence[s.Syntax]) -> Iterator[Resolved]:
        """Each in turn, and each column of a star."""
        for node in nodes:
            if isinstance(node, s.Star):
                yield from self._star(node)
            else:
                yield self.resolve(node)

    def resolve(self, node: s.Syntax) -> Resolved:
        self._depth += 1
        if self._depth > MOST_EXPRESSION_DEPTH:
            raise too_deep("expression", MOST_EXPRESSION_DEPTH)
        try:
            return self._resolve(node)
        finally:
            self._depth -= 1

    def _resolve(self, node: s.Syntax) -> Resolved:
        match node:
            case s.Name() | s.Pinned():
                return self.find(node) or self._missing(node)
            case s.Constant(literal):
                return Resolved(literal, literal_text(literal, self.settings.zone))
            case s.Apply():
                return self._apply(node)
            case s.Cast():
                return self._cast(node)
            case s.Alias(value, (name,), metadata):
                inner = self.resolve(value)
                kept = inner.metadata if metadata is None else metadata
                return Resolved(inner.value, f"{inner.label} AS {name}", name, kept)
            case s.Windowed():
                return windows.resolve_over(self, node)
            case s.Nested():
                return self._subquery(node)
        condition = (
            "INVALID_USAGE_OF_STAR_OR_REGEX" if isinstance(node, s.Star) else "INVALID_USAGE"
        )
        raise AnalysisException(f"[{condition}] `{node}` has no value, and cannot stand here")

    def _missing(self, node: s.Name | s.Pinned) -> Resolved:
        if isinstance(node, s.Pinned):
            raise AnalysisException(
                f"[MISSING_ATTRIBUTES] The column `{node}` is of another DataFrame, or has been "
                f"replaced or dropped. Refer to it by name, as in col({node.attribute.name!r})"
            )
        if len(node.parts) == 1 and node.parts[0].lower() in _WITHOUT_BRACKETS:
            return self._apply(s.Apply(node.parts[0]))
        raise scope.unresolved(node.parts, self.plan.output)

    def function(self, name: str | Function) -> Function:
        if isinstance(name, Function):
            return name
        if found := self.context.catalog.function(name) or functions().get(name.lower()):
            return found
        if name.lower() in SPARK_FUNCTIONS:
            raise UnsupportedOperationException(f"The function `{name}` is not supported")
        near = "".join(
            f". Did you mean `{x}`?" for x in get_close_matches(name.lower(), functions(), 1)
        )
        raise AnalysisException(f"[UNRESOLVED_ROUTINE] There is no function `{name}`{near}")

    def _apply(self, node: s.Apply) -> Resolved:
        site = self.site()
        try:
            resolved = self.call(node, site)
        except AnalysisException:
            # `sum(a)` may have been taken for the sum of an item called `a`.
            if not (site.aggregated and self.in_aggregates()):
                raise
        if site.aggregated and (other := self.in_aggregates()):
            self.used_hidden = True
            return other.resolve(node)
        return resolved

    def in_aggregates(self) -> Resolver | None:
        """What resolves the arguments of aggregate functions, if names mean other things there."""
        return Resolver(self.context, self.plan) if self.preferred else None

    def call(self, node: s.Apply, site: Site) -> Resolved:
        function = self.function(node.function)
        site.name = function.name.removeprefix(PYTHON_ONLY)
        arguments = self._arguments(node, site)
        site.distinct, site.ignore_nulls = node.distinct, bool(node.ignore_nulls)
        site.respect_nulls = node.ignore_nulls is False
        site.order = [self.ordering(each) for each in node.order]
        site.order_labels = [
            self.resolve(x.value).label for x in node.order if isinstance(x, s.SortKey)
        ]
        if node.where:
            where = self.resolve(node.where)
            site.where = site.expect(where.value, "boolean", what="FILTER")
        value = site.bind(function, arguments)
        if site.keywords:
            raise AnalysisException(
                f"[NAMED_PARAMETERS_NOT_SUPPORTED] `{function}` takes no named arguments"
            )
        unused = {"IGNORE NULLS": site.ignore_nulls, "WITHIN GROUP": site.order}
        if not site.aggregated:
            unused |= {"DISTINCT": node.distinct, "FILTER": node.where, "OVER": site.over}
        for clause in filter(unused.get, unused):
            raise AnalysisException(
                f"[INVALID_SQL_SYNTAX] `{function}` cannot be used with {clause}"
            )
        label = f"{site.label} FILTER (WHERE {where.label})" if node.where else site.label or ""
        return Resolved(value, label)

    def _arguments(self, node: s.Apply, site: Site) -> list[Any]:
        given = node.arguments
        if site.name == "count" and list(given) == [s.Star()] and not node.distinct:
            given = [s.Constant(e.Literal(1, k.INT))]
        if site.name in ("=", "<=>") and (sides := self._both_sides(given)):
            site.labels = [each.label for each in sides]
            return [each.value for each in sides]
        arguments: list[Any] = []
        for each in given:
            if isinstance(each, s.Keyword) and each.name not in site.keywords:
                named = self.resolve(each.value)
                arguments.append(named.value)
                site.labels.append(f"{each.name} => {named.label}")
                site.names.append(None)
                site.keywords.append(each.name)
                continue
            if site.keywords:
                raise AnalysisException(
                    f"[UNEXPECTED_POSITIONAL_ARGUMENT] The named arguments of `{site.name}` must "
                    "come last, and once each"
                )
            if isinstance(each, s.Arrow):
                body = partial(self._lambda, each, site.labels, len(arguments))
                arguments.append(Callback(len(each.parameters), body))
                site.labels.append("lambdafunction()")
                site.names.append(None)
                continue
            for argument in self._star(each) if isinstance(each, s.Star) else [self.resolve(each)]:
                if argument.value.traits & e.GENERATOR:
                    raise AnalysisException(
                        "[UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS] "
                        f"{argument.label} makes rows, so it must be a column of its own"
                    )
                arguments.append(argument.value)
                site.labels.append(argument.label)
                site.names.append(None if isinstance(each, s.Cast) else argument.name)
        return arguments

    def _both_sides(self, operands: Sequence[s.Syntax]) -> list[Resolved]:
        """`df.a == df.a`, in a join of `df` with itself, compares its two sides."""
        column = operands[0]
        if isinstance(column, s.Pinned) and column == operands[1] and isinstance(self.plan, Join):
            return [found for side in (0, 1) if (found := self._pinned(column, side))]
        return []

    def _lambda(self, node: s.Arrow, labels: list[str], place: int, *values: e.Expr) -> e.Expr:
        outer = self._variables
        self._variables = outer | {name.lower(): x for name, x in zip(node.parameters, values)}
        try:
            body = self.resolve(node.body)
        finally:
            self._variables = outer
        if body.value.traits & e.SUBQUERY:
            raise UnsupportedOperationException("A lambda cannot hold a subquery")
        labels[place] = f"lambdafunction({', '.join([body.label, *[VARIABLE] * len(values)])})"
        return body.value

    def _cast(self, node: s.Cast) -> Resolved:
        inner, site = self.resolve(node.value), self.site("cast")
        if node.form == "LITERAL":
            [literal] = evaluate([site.cast(inner.value, node.type, "try")])
            if literal.value is None:
                raise AnalysisException(f"[INVALID_TYPED_LITERAL] {node} is not valid")
            return self._resolve(s.Constant(literal))
        value = site.cast(inner.value, node.type, "try" if node.form == "TRY_CAST" else None)
        name = None if isinstance(node.value, s.Apply) else inner.name
        label = f"{node.form}({inner.label} AS {k.type_sql(node.type)})"
        return Resolved(value, inner.label if isinstance(node.type, k.NESTED) else label, name)

    def _subquery(self, node: s.Nested) -> Resolved:
        enclosing = Enclosing(self.find)
        plan = self.context._replace(enclosing=enclosing).plan(node.query)
        values = list(self.expand(node.values))
        wanted = {"scalar": 1, "in": len(values)}.get(node.kind, len(plan.output))
        if len(plan.output) != wanted:
            raise AnalysisException(
                f"[INVALID_SUBQUERY_EXPRESSION] The subquery must have {wanted} "
                f"column{'s' * (wanted != 1)}, and has {len(plan.output)}"
            )
        pairs = [comparable(self.site("in"), x.value, y) for x, y in zip(values, plan.output)]
        if pairs:
            plan = selected(plan, [inner for _, inner in pairs], plan.output)
        children = [*enclosing.parameters, *(outer for outer, _ in pairs)]
        kind, nullable, label = k.BOOLEAN, False, "exists()"
        if node.kind == "scalar":
            kind, nullable, label = plan.output[0].type, True, "scalarsubquery()"  # type: ignore[assignment]
        elif node.kind == "in":
            nullable = any(each.nullable for pair in pairs for each in pair)
            label = f"({s.listed([each.label for each in values])} IN (listquery()))"
        parameters = list(enclosing.parameters.values())
        return Resolved(e.Subquery(node.kind, plan, parameters, children, kind, nullable), label)


def ordering_of(value: e.Expr, key: s.SortKey) -> e.Ordering:
    if not k.is_orderable(value.type):
        raise AnalysisException(
            f"[DATATYPE_MISMATCH.INVALID_ORDERING_TYPE] Cannot sort by {key.value}, "
            f"which is {k.type_sql(value.type)}"
        )
    return e.Ordering(value, key.ascending, key.nulls_first)


def forbid(value: e.Expr, clause: str, condition: str, allowed: int = 0) -> e.Expr:
    """Refuse the kinds of function that have no meaning in some clause."""
    kinds = {
        e.NEEDS_OVER: "[WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE] A window function needs OVER, in",
        e.AGGREGATE: f"[{condition}] An aggregate function cannot be used in",
        e.WINDOW: f"[{condition}] A window function cannot be used in",
        e.TIME_WINDOW: f"[{condition}] `window` cannot be used in",
        e.GENERATOR: "[UNSUPPORTED_GENERATOR.OUTSIDE_SELECT] A generator cannot be used in",
    }
    for trait, message in kinds.items():
        if value.traits & trait & ~allowed:
            raise AnalysisException(f"{message} {clause}")
    return value


def as_condition(resolved: Resolved, condition: str) -> e.Expr:
    if resolved.value.type == k.NULL:
        return e.Literal(None, k.BOOLEAN)
    if resolved.value.type != k.BOOLEAN:
        raise AnalysisException(
            f"[{condition}] The condition {resolved.label} is "
            f"{k.type_sql(resolved.value.type)}, and must be BOOLEAN"
        )
    return resolved.value
