"""Turns a call of `window` into the rows that it stands for: one for each window of time."""

from collections.abc import Sequence

from lineal.sql.errors import AnalysisException
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans.types import INT


def extract_time_window(plan: p.Plan, values: Sequence[e.Expr]) -> tuple[p.Plan, list[e.Expr]]:
    """The plan with a row for each window, and the values over it.

    A call's arguments are either its one window and whether there is one, or an array of windows.
    """
    calls = {
        node
        for value in values
        if value.traits & e.TIME_WINDOW
        for node in value.walk()
        if isinstance(node, e.Call) and node.operation.traits & e.TIME_WINDOW
    }
    if not calls:
        return plan, list(values)
    call = calls.pop()
    if calls:
        raise AnalysisException(
            "[MULTIPLE_TIME_WINDOWS] Only one window of time can be used at once. "
            "Compute the other in a step of its own"
        )
    if len(call.children) == 2:
        window, plan = call.children[0], p.Filter(plan, call.children[1])
    else:
        window = item = e.Attribute("_window", call.type, False)
        plan = p.Generate(plan, call.children[0], item, e.Attribute("_position", INT, False))

    def replace(node: e.Expr) -> e.Expr:
        if not node.traits & e.TIME_WINDOW:
            return node
        return window if node == call else node.map(replace)

    return plan, [replace(each) for each in values]
