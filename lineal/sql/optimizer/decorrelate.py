"""Turns every subquery into a join. `dependent` has the joins of correlated ones."""

from collections.abc import Mapping

from lineal.sql.errors import SparkRuntimeException, UnsupportedOperationException
from lineal.sql.optimizer.dependent import independent, of_no_rows
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logic
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import filtered, narrowed, refreshed
from lineal.sql.plans.types import BOOLEAN, LONG

_ONLY = e.Reduction("only", "any_value", merge="any_value")
_TOO_MANY = "[SCALAR_SUBQUERY_TOO_MANY_ROWS] A subquery that is used as a value has several rows"


def decorrelate_subqueries(plan: p.Plan) -> p.Plan:
    plan = plan.map(decorrelate_subqueries)
    if not (plan.traits & e.SUBQUERY or (isinstance(plan, p.Join) and plan.lateral)):
        return plan
    columns = plan.output
    if isinstance(plan, p.Join):
        return narrowed(_join(plan), columns)
    if isinstance(plan, p.Filter):
        return narrowed(_filter(plan), columns)
    outer = _Outer(plan.children[0])
    return narrowed(plan.map_expressions(outer.value).with_children([outer.plan]), columns)


def _filter(plan: p.Filter) -> p.Plan:
    parts = logic.conjuncts(plan.condition)
    outer = _Outer(filtered(plan.child, [each for each in parts if not each.traits & e.SUBQUERY]))
    for each in parts:
        if each.traits & e.SUBQUERY:
            outer.require(each)
    return outer.plan


def _join(plan: p.Join) -> p.Plan:
    if plan.lateral:
        bindings = {each.attribute.id: each.value for each in plan.lateral}
        right, condition = independent(plan.left, plan.right, bindings)
        both = logic.all_of([condition, plan.condition])
        return decorrelate_subqueries(p.Join(plan.left, right, plan.kind, both))
    if plan.kind in ("inner", "cross"):
        return _filter(p.Filter(plan.but(condition=logic.TRUE), plan.condition))
    sides = _Outer(plan.left), _Outer(plan.right)

    def attach(node: e.Expr) -> e.Expr:
        if not isinstance(node, e.Subquery):
            return node.map(attach)
        for side in sides:
            if node.references <= side.plan.ids:
                return side.value(node)
        raise UnsupportedOperationException(
            "A subquery in the condition of an outer, semi or anti join can use only one side"
        )

    return plan.map_expressions(attach).with_children([side.plan for side in sides])


class _Outer:
    """A plan to which the subqueries of some expressions are joined, one after another."""

    def __init__(self, plan: p.Plan) -> None:
        self.plan = self._original = plan

    def _independent(
        self, inner: p.Plan, bindings: Mapping[int, e.Expr], empty_groups: bool = True
    ) -> tuple[p.Plan, e.Expr]:
        # A copy with the earlier subqueries in it would double the plan for each.
        plain = e.references_of(bindings.values()).isdisjoint(self.plan.ids - self._original.ids)
        return independent(self._original if plain else self.plan, inner, bindings, empty_groups)

    def require(self, condition: e.Expr) -> None:
        """Keep the rows for which it is true."""
        negated = logic.name_of(condition) == "not"
        test = condition.children[0] if negated else condition
        if (
            not isinstance(test, e.Subquery)
            or test.kind == "scalar"
            or (negated and test.values[1:])
        ):
            condition = self.value(condition)
            self.plan = p.Filter(self.plan, condition)
            return
        test = self._prepared(test)
        self._match(test, test.plan, "anti" if negated else "semi")
        if negated and test.values:
            unknown = self._is_unknown(test)
            self.plan = p.Filter(self.plan, logic.negation(unknown))

    def value(self, node: e.Expr) -> e.Expr:
        """The expression in terms of the columns that this adds to the plan."""
        if not node.traits & e.SUBQUERY:
            return node
        if not isinstance(node, e.Subquery):
            return node.map(self.value)
        node = self._prepared(node)
        if node.kind == "scalar":
            return self._scalar(node.plan, _bindings(node))
        found = self._match(node, node.plan, "mark")
        if not node.values:
            return found
        return logic.case(
            [(found, logic.TRUE), (self._is_unknown(node), logic.UNKNOWN)], logic.FALSE
        )

    def _prepared(self, node: e.Subquery) -> e.Subquery:
        children = [self.value(each) for each in node.children]
        # One expression may stand at several places.
        plan = refreshed(decorrelate_subqueries(node.plan))
        return e.Subquery(node.kind, plan, node.parameters, children, node.type, node.nullable)

    def _match(self, node: e.Subquery, inner: p.Plan, kind: str, unknown: bool = False) -> e.Expr:
        equal = logic.all_of([logic.compare("=", a, b) for a, b in zip(node.values, inner.output)])
        inner, correlation = self._independent(inner, _bindings(node))
        condition = logic.all_of([correlation, logic.is_null(equal) if unknown else equal])
        mark = e.Attribute("_exists", BOOLEAN, False)
        self.plan = p.Join(self.plan, inner, kind, condition, mark if kind == "mark" else None)
        return mark

    def _is_unknown(self, node: e.Subquery) -> e.Expr:
        """Whether a null keeps IN from being false."""
        inner = refreshed(node.plan)
        if len(node.values) > 1:
            return self._match(node, inner, "mark", unknown=True)
        values = e.Aggregation(logic.COUNT, inner.output, LONG, nullable=False)
        counts = [e.Definition.named("_count", each) for each in (logic.count_rows(), values)]
        rows, known = self._single_row(p.Aggregate(inner, (), counts), _bindings(node)).values()
        no_value = logic.all_of(
            [logic.is_null(node.values[0]), logic.compare(">", rows, logic.ZERO)]
        )
        return logic.any_of([no_value, logic.compare(">", rows, known)])

    def _scalar(self, inner: p.Plan, bindings: Mapping[int, e.Expr]) -> e.Expr:
        value: e.Expr = inner.output[0]
        below = inner
        while isinstance(below, p.Project) and not below.traits & e.VOLATILE:
            for each in reversed(below.definitions):
                value = value.substitute({each.attribute.id: each.value})
            below = below.child
        if isinstance(below, p.Aggregate) and not below.keys:
            return value.substitute({**bindings, **self._single_row(below, bindings)})
        only = e.Aggregation(_ONLY, inner.output, value.type)
        parts = [
            e.Definition.named("_only", only),
            e.Definition.named("_count", logic.count_rows()),
        ]
        value, rows = self._single_row(p.Aggregate(inner, (), parts), bindings).values()
        failure = logic.failure(SparkRuntimeException, _TOO_MANY, value.type)
        return logic.case([(logic.compare(">", rows, logic.ONE), failure)], value)

    def _single_row(self, totals: p.Aggregate, bindings: Mapping[int, e.Expr]) -> dict[int, e.Expr]:
        """Join an aggregate that has no keys, and give the value of each of its columns."""
        if totals.free.isdisjoint(bindings):
            self.plan = p.Join(self.plan, totals, "cross")
            return {each.id: each for each in totals.output}
        groups, condition = self._independent(totals, bindings, empty_groups=False)
        self.plan = p.Join(self.plan, groups, "left", condition)
        return {each.id: of_no_rows(each) for each in totals.output}


def _bindings(node: e.Subquery) -> dict[int, e.Expr]:
    return {name.id: value for name, value in zip(node.parameters, node.arguments)}
