"""The rules, in the order in which they run. Each visits a plan once."""

from collections.abc import Callable

from lineal.sql.optimizer.collapse_projects import collapse_projects
from lineal.sql.optimizer.combine_filters import combine_filters
from lineal.sql.optimizer.decorrelate import decorrelate_subqueries
from lineal.sql.optimizer.extract_inputs import extract_inputs
from lineal.sql.optimizer.finish_analysis import finish_analysis
from lineal.sql.optimizer.fold_constants import fold_constants
from lineal.sql.optimizer.infer_constraints import infer_constraints
from lineal.sql.optimizer.narrow_outer_joins import narrow_outer_joins
from lineal.sql.optimizer.prune_columns import prune_columns
from lineal.sql.optimizer.push_into_scans import push_into_scans
from lineal.sql.optimizer.push_limits import push_limits
from lineal.sql.optimizer.push_predicates import push_predicates
from lineal.sql.optimizer.reduce_aggregates import reduce_aggregates
from lineal.sql.optimizer.reorder_joins import reorder_joins
from lineal.sql.optimizer.simplify_conditions import simplify_conditions
from lineal.sql.plans.building import narrowed
from lineal.sql.plans.logical import Plan
from lineal.sql.settings import Settings

Rule = Callable[[Plan], Plan]

RULES: list[Rule] = [
    finish_analysis,
    decorrelate_subqueries,
    fold_constants,
    simplify_conditions,
    combine_filters,
    narrow_outer_joins,
    push_predicates,
    infer_constraints,
    push_predicates,
    reorder_joins,
    reduce_aggregates,
    extract_inputs,
    prune_columns,
    push_limits,
    collapse_projects,
    push_into_scans,
]
# The planner relies on these, so `spark.sql.optimizer.excludedRules` cannot turn them off.
REQUIRED = (finish_analysis, decorrelate_subqueries, extract_inputs)


def optimize(plan: Plan, settings: Settings) -> Plan:
    excluded, columns = settings.excluded_rules, plan.output
    for rule in RULES:
        if rule in REQUIRED or excluded.isdisjoint(("*", rule.__name__)):
            plan = rule(plan)
    return narrowed(plan, columns)
