"""Replaces each call whose arguments are constant by its value."""

from lineal.errors import LinealError
from lineal.sql.kernel.constants import evaluate, has_literals
from lineal.sql.plans.expressions import Call, Expr
from lineal.sql.plans.logical import Plan


def fold_constants(root: Plan) -> Plan:
    constants: dict[Expr, None] = {}
    stack = [each for plan in root.walk() for each in plan.expressions]
    while stack:
        node = stack.pop()
        if isinstance(node, Call) and node.is_constant and has_literals(node.type):
            constants[node] = None
        else:
            stack += node.children
    if not constants:
        return root
    try:
        values = dict(zip(constants, evaluate(list(constants))))
    except LinealError:
        return root  # no row may reach the one that fails

    def replace(node: Expr) -> Expr:
        return values.get(node) or node.map(replace) if node.children else node

    def fold(plan: Plan) -> Plan:
        return plan.map(fold).map_expressions(replace)

    return fold(root)
