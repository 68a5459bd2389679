"""Making a correlated plan independent of the row that it is run for.

Usually its conditions on the outer row can be lifted out of it, to become those of a join. Where
they cannot, it is computed for all distinct values of its parameters at once (Neumann and Kemper,
"Unnesting Arbitrary Queries").
"""

from collections.abc import Mapping, Sequence, Set

from lineal.sql.errors import UnsupportedOperationException
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logic
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import extended, filtered, refreshed, selected
from lineal.sql.plans.joins import across
from lineal.sql.plans.types import LONG

Lifted = tuple[p.Plan, list[e.Expr]]
Columns = Sequence[e.Attribute]


def independent(
    outer: p.Plan, inner: p.Plan, bindings: Mapping[int, e.Expr], empty_groups: bool = True
) -> tuple[p.Plan, e.Expr]:
    """A plan with at least `inner`'s columns, and the condition that picks an outer row's rows.

    Without `empty_groups`, `inner` is an aggregate whose row may be missing if it has no input.
    """
    if lifted := _lift(inner, bindings.keys(), empty_groups):
        return lifted[0], logic.all_of(lifted[1]).substitute(bindings)
    if any(each.traits & e.VOLATILE for each in outer.walk()):
        raise UnsupportedOperationException(
            "A subquery cannot depend on the random rows of another"
        )
    plan, columns = _Domain(outer, bindings).push(inner, empty_groups)
    return plan, _same(list(bindings.values()), columns)


def of_no_rows(total: e.Attribute) -> e.Expr:
    """An aggregation's column after an outer join, where a null may stand for an empty group."""
    return total if total.nullable else logic.coalesce(total.but(nullable=True), logic.ZERO)


def _same(a: Sequence[e.Expr], b: Sequence[e.Expr]) -> e.Expr:
    return logic.all_of([logic.compare("<=>", x, y) for x, y in zip(a, b)])


def _lift(plan: p.Plan, outer: Set[int], empty_groups: bool = True) -> Lifted | None:
    if plan.free.isdisjoint(outer):
        return plan, []
    if plan.traits & e.VOLATILE:
        return None
    own = [each for each in plan.expressions if not each.references.isdisjoint(outer)]
    if isinstance(plan, p.Join):
        return _lift_join(plan, outer, bool(own))
    if not isinstance(plan, p.Unary) or not (below := _lift(plan.child, outer)):
        return None
    child, lifted = below
    if isinstance(plan, p.Filter):
        kept, moved = _divided(plan.condition, outer)
        return filtered(child, kept), lifted + moved
    if own:
        return None
    if isinstance(plan, p.Sort | p.Hint | p.Repartition):
        return below
    if isinstance(plan, p.Generate):
        return plan.but(child=child), lifted
    if isinstance(plan, p.Project):
        needed = e.references_of(lifted) - plan.ids
        more = [each for each in child.output if each.id in needed]
        return plan.but(child=child, columns=(*plan.columns, *more)), lifted
    if isinstance(plan, p.Aggregate) and (plan.keys or not empty_groups):
        return _lift_aggregate(plan, child, lifted, outer)
    return None


def _divided(condition: e.Expr, outer: Set[int]) -> tuple[list[e.Expr], list[e.Expr]]:
    parts = logic.conjuncts(condition)
    moved = [each for each in parts if not each.references.isdisjoint(outer)]
    return [each for each in parts if each not in moved], moved


def _lift_join(plan: p.Join, outer: Set[int], correlated: bool) -> Lifted | None:
    inner = plan.kind in ("inner", "cross")
    if not inner and (plan.kind in ("right", "full") or correlated or plan.right.free & outer):
        return None
    left, right = _lift(plan.left, outer), _lift(plan.right, outer)
    if not (left and right):
        return None
    kept, moved = _divided(plan.condition, outer)
    joined = plan.but(left=left[0], right=right[0], condition=logic.all_of(kept))
    return joined, left[1] + right[1] + moved


def _lift_aggregate(
    plan: p.Aggregate, child: p.Plan, lifted: list[e.Expr], outer: Set[int]
) -> Lifted | None:
    """Only equalities pass, by adding their inner sides to the keys."""
    found = [across(each, child.ids, outer) for each in lifted]
    equalities = [each for each in found if each and each[0] in ("=", "<=>")]
    if not lifted or len(equalities) < len(lifted):
        return None
    child, keys = extended(child, [inner for _, inner, _ in equalities])
    conditions = [logic.compare(sign, key, x) for (sign, _, x), key in zip(equalities, keys)]
    return p.Aggregate(child, list(dict.fromkeys([*plan.keys, *keys])), plan.aggregates), conditions


class _Domain:
    """Joins the distinct values of the parameters to a plan's leaves, and carries them up."""

    def __init__(self, outer: p.Plan, bindings: Mapping[int, e.Expr]) -> None:
        values = [e.Definition.named("_outer", each) for each in bindings.values()]
        columns = [each.attribute for each in values]
        self._values = p.Aggregate(p.Project(outer, values, columns), columns, ())
        self._ids = list(bindings)

    def _bound(self, plan: p.Plan, columns: Columns) -> p.Plan:
        values = dict(zip(self._ids, columns))
        return plan.map_expressions(lambda each: each.substitute(values))

    def push(self, plan: p.Plan, empty_groups: bool = True) -> tuple[p.Plan, Columns]:
        """The plan for all values at once, and the columns that say which a row is for."""
        if plan.free.isdisjoint(self._ids):
            values = refreshed(self._values)
            return p.Join(plan, values, "cross"), values.output
        if isinstance(plan, p.Join):
            return self._join(plan)
        if isinstance(plan, p.Union):
            pushed = [((*x.output, *new[1]), new[0]) for x in plan.inputs if (new := self.push(x))]
            union = p.Union([selected(each, columns, columns) for columns, each in pushed])
            return union, union.output[len(plan.output) :]
        if isinstance(plan, p.Limit):
            return self._limit(plan)
        if not isinstance(plan, p.Unary):
            raise UnsupportedOperationException(
                "A correlated subquery cannot run Python over batches"
            )
        child, columns = self.push(plan.child)
        if isinstance(plan, p.Sort | p.Hint | p.Repartition):
            return child, columns
        plan = self._bound(plan, columns).with_children([child])
        if isinstance(plan, p.Project):
            plan = plan.but(columns=(*plan.columns, *columns))
        elif isinstance(plan, p.Window):
            plan = plan.map_expressions(lambda x: _within(x, columns))
        elif isinstance(plan, p.Aggregate):
            if not plan.keys and empty_groups:
                return self._totals(plan, columns)
            plan = plan.but(keys=(*plan.keys, *columns))
        return plan, columns

    def _totals(self, plan: p.Aggregate, columns: Columns) -> tuple[p.Plan, Columns]:
        """An aggregate without keys has a row even for the values that have no input."""
        inner = [e.Definition(each.attribute.but(id=None), each.value) for each in plan.aggregates]
        values = refreshed(self._values)
        groups = p.Aggregate(plan.child, columns, inner)
        joined = p.Join(values, groups, "left", _same(values.output, columns))
        filled = [
            e.Definition(old, of_no_rows(new.attribute)) for old, new in zip(plan.defined, inner)
        ]
        return p.Project(joined, filled, (*plan.defined, *values.output)), values.output

    def _limit(self, plan: p.Limit) -> tuple[p.Plan, Columns]:
        below = plan.child
        if isinstance(below, p.Project):
            return self.push(below.but(child=plan.but(child=below.child)))
        child, columns = self.push(below)
        order = self._bound(below, columns).expressions if isinstance(below, p.Sort) else ()
        place = e.Definition.named("_row_number", logic.row_number(columns, order))
        tests = [logic.compare(">", place.attribute, e.Literal(plan.offset, LONG))]
        if plan.count is not None:
            tests.append(
                logic.compare("<=", place.attribute, e.Literal(plan.offset + plan.count, LONG))
            )
        return filtered(p.Window(child, [place]), tests), columns

    def _join(self, plan: p.Join) -> tuple[p.Plan, Columns]:
        left, columns = self.push(plan.left)
        if plan.kind not in ("right", "full") and plan.right.free.isdisjoint(self._ids):
            return self._bound(plan, columns).with_children([left, plan.right]), columns
        right, others = self.push(plan.right)
        condition = logic.all_of([*self._bound(plan, columns).expressions, _same(columns, others)])
        joined = plan.but(left=left, right=right, condition=condition)
        if plan.kind == "full":
            return extended(joined, [logic.coalesce(a, b) for a, b in zip(columns, others)])
        return joined, others if plan.kind == "right" else columns


def _within(over: e.Expr, columns: Columns) -> e.Expr:
    assert isinstance(over, e.Over)
    return e.Over(over.function, [*columns, *over.partition], over.order, over.frame)
