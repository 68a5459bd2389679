"""Makes one projection of a run of them, and writes small values into those that use them."""

from lineal.sql.plans import logical as p
from lineal.sql.plans.building import is_cheap, narrowed
from lineal.sql.plans.expressions import Definition, Expr


def collapse_projects(plan: p.Plan) -> p.Plan:
    if not isinstance(plan, p.Project):
        return plan.map(collapse_projects)
    run, below = [], plan.children[0]
    while isinstance(below, p.Project):
        run.append(below)
        below = below.child
    cheap: dict[int, Expr] = {}
    definitions = []
    for each in [x for project in (*reversed(run), plan) for x in project.definitions]:
        value = each.value.substitute(cheap)
        if is_cheap(value):
            cheap[each.attribute.id] = value
        if each.attribute.id in plan.ids or each.attribute.id not in cheap:
            definitions.append(each if value is each.value else Definition(each.attribute, value))
    below = collapse_projects(below)
    return (
        p.Project(below, definitions, plan.columns)
        if definitions
        else narrowed(below, plan.columns)
    )
