"""Taking a join's condition apart."""

from collections.abc import Set

from lineal.sql.plans.expressions import VOLATILE, Expr
from lineal.sql.plans.logic import MIRRORED, conjuncts, name_of
from lineal.sql.plans.logical import Join


def across(condition: Expr, left: Set[int], right: Set[int]) -> tuple[str, Expr, Expr] | None:
    """The operator and the operands, left first, if it compares one side with the other."""
    symbol = name_of(condition)
    if symbol in MIRRORED and not condition.traits & VOLATILE:
        a, b = condition.children
        if a.references and b.references:
            if a.references <= left and b.references <= right:
                return symbol, a, b
            if b.references <= left and a.references <= right:
                return MIRRORED[symbol], b, a
    return None


def split_condition(join: Join) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """The keys of the left side, those of the right that must equal them, and all else."""
    left, right, rest = [], [], []
    for part in conjuncts(join.condition):
        found = across(part, join.left.ids, join.right.ids)
        if found and found[0] in ("=", "<=>"):
            left.append(found[1])
            right.append(found[2])
        else:
            rest.append(part)
    return left, right, rest


def has_inequality(join: Join) -> bool:
    """Of a join without keys: whether it compares one side with the other."""
    return any(across(part, join.left.ids, join.right.ids) for part in conjuncts(join.condition))
