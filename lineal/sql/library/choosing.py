"""Aggregates that choose among the values of a group, by another value or by frequency."""

from lineal.sql.errors import AnalysisException
from lineal.sql.library.aggregates import within_group
from lineal.sql.library.comparison import sort_key
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.plans import logic
from lineal.sql.plans.expressions import ORDERED, Expr, Literal, Ordering, Reduction
from lineal.types import datatypes as t

_MOST_CHOSEN = 100_000


@function("max_by min_by", "col: any, ord: orderable, k: const int = ?")
def _by(site: Site, col: Expr, key: Expr, count: Literal | None) -> Expr:
    """The value in the row with the greatest or least `ord`; or an array of those in `k` rows."""
    which, key = site.name.removesuffix("_by"), sort_key(site, key)
    if count is None:
        return site.aggregate(Reduction(site.name, f"arg_{which}_null"), col.type, col, key)
    if not 1 <= (count.value or 0) <= _MOST_CHOSEN:
        raise site.mismatch(f"`k` must be from 1 to {_MOST_CHOSEN}", "VALUE_OUT_OF_RANGE")
    reduction, kind = Reduction(site.name, f"arg_{which}_nulls_last"), t.ArrayType(col.type)
    return site.aggregate(reduction, kind, col, key, count, where=logic.is_not_null(key))


@function("mode", "col: any = ?, deterministic: const boolean = ?")
def _mode(site: Site, col: Expr | None, deterministic: Literal | None) -> Expr:
    """The most frequent value. Of several it is any, or if `deterministic` the least."""
    order = []
    if col is None:
        key, name = within_group(site)
        col, order = key.key, [key]
    elif site.order:
        raise AnalysisException(
            "[INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS] "
            "`mode` takes an argument or WITHIN GROUP, not both"
        )
    else:
        name, order = (
            site.labels[0],
            [Ordering(col)] if deterministic and deterministic.value else [],
        )
    site.label = f"mode({'DISTINCT ' * site.distinct}{name})"
    if order:  # Spark's name has the opposite direction
        site.label = f"mode() WITHIN GROUP (ORDER BY {name}{' DESC' * order[0].ascending})"
    # Of equally frequent values, the kernel takes the one that it saw first.
    return site.aggregate(Reduction("mode", "mode", traits=ORDERED), col.type, col, order=order)
