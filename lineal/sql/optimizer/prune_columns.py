"""Drops each column as soon as nothing above needs it, and computes none that is not needed."""

from collections.abc import Set

from lineal.sql.plans import logical as p
from lineal.sql.plans.building import narrowed
from lineal.sql.plans.expressions import references_of


def prune_columns(plan: p.Plan) -> p.Plan:
    return narrowed(_prune(plan, plan.ids), plan.output)


def _exactly(plan: p.Plan, needed: Set[int]) -> p.Plan:
    plan = _prune(plan, needed)
    return narrowed(plan, [each for each in dict.fromkeys(plan.output) if each.id in needed])


def _prune(plan: p.Plan, needed: Set[int]) -> p.Plan:
    """A plan that has at least those of its columns that are needed."""
    match plan:
        case p.Scan():
            kept = {a: column for a, column in zip(plan.attributes, plan.columns) if a.id in needed}
            return plan.but(attributes=list(kept), columns=list(kept.values()))
        case p.Project():
            columns = [each for each in plan.columns if each.id in needed]
            live, definitions = {each.id for each in columns}, []
            for each in reversed(plan.definitions):
                if each.attribute.id in live:
                    live |= each.references
                    definitions.append(each)
            return p.Project(_prune(plan.child, live), definitions[::-1], columns)
        case p.Aggregate():
            plan = plan.but(aggregates=[x for x in plan.aggregates if x.attribute.id in needed])
            needed = frozenset()
        case p.Window():
            if not (used := [x for x in plan.definitions if x.attribute.id in needed]):
                return _prune(plan.child, needed)
            plan = plan.but(definitions=used)
        case p.Union():
            places = [place for place, each in enumerate(plan.output) if each.id in needed]
            return plan.map(lambda part: _in_order(part, places))
        case p.MapBatches():
            return plan.map(prune_columns)
    below = needed | references_of(plan.expressions)
    prune = _prune if isinstance(plan, p.Filter) else _exactly
    return plan.map(lambda child: prune(child, below))


def _in_order(plan: p.Plan, places: list[int]) -> p.Plan:
    columns = [plan.output[place] for place in places]
    return narrowed(_prune(plan, {each.id for each in columns}), columns)
