"""Computes below a node what it is partitioned by, and what must be computed before a shuffle.

The second is whatever depends on a row's partition, and Python, which needs many processes.
"""

from lineal.sql.plans import logical as p
from lineal.sql.plans.building import extended, narrowed
from lineal.sql.plans.expressions import PYTHON, VOLATILE, Attribute, Call, Expr
from lineal.sql.plans.joins import split_condition


def extract_inputs(plan: p.Plan) -> p.Plan:
    plan = plan.map(extract_inputs)
    wanted: list[list[Expr]]
    if isinstance(plan, p.Join):
        wanted = list(split_condition(plan)[:2])
    elif isinstance(plan, p.Aggregate | p.Window | p.Sort | p.Repartition):
        wanted = [[part for each in plan.expressions for part in _early(each)]]
        if isinstance(plan, p.Window):
            wanted[0] += plan.partition
        elif isinstance(plan, p.Repartition) and plan.method == "hash":
            wanted[0] += plan.keys
    else:
        return plan
    if all(isinstance(each, Attribute) for values in wanted for each in values):
        return plan
    sides = [extended(child, values) for child, values in zip(plan.children, wanted)]
    columns = {
        old: new for values, (_, made) in zip(wanted, sides) for old, new in zip(values, made)
    }

    def replace(node: Expr) -> Expr:
        return columns.get(node) or node.map(replace) if node.references or node.traits else node

    return narrowed(plan.map_expressions(replace).with_children([x for x, _ in sides]), plan.output)


def _early(node: Expr) -> list[Expr]:
    if not node.traits & (PYTHON | VOLATILE):
        return []
    return [node] if isinstance(node, Call) else [x for each in node.children for x in _early(each)]
