"""Making a query's RDDs measure their operators. It is done only while someone is watching."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from lineal.callsite import call_site
from lineal.closures import freeze
from lineal.pipeline.records import Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.origins import Operator, QueryPlan
from lineal.sql.kernel.codegen import is_fused, swapped_kind
from lineal.sql.kernel.profiles import Figures, Part, Tag
from lineal.sql.plans import logical as p
from lineal.sql.plans import physical as x
from lineal.sql.plans.printing import heading, line

_KINDS: dict[type, tuple[str, ...]] = {
    p.Aggregate: ("HASH_GROUP_BY", "PERFECT_HASH_GROUP_BY", "UNGROUPED_AGGREGATE"),
    p.Sort: ("ORDER_BY",),
    p.Limit: ("LIMIT", "STREAMING_LIMIT"),
    p.Window: ("WINDOW", "STREAMING_WINDOW"),
    p.Generate: ("UNNEST",),
}
_NEVER = ("",)
_DEEPEST = 50  # a deeper skeleton is not matched, since it is pickled and compared by recursion

_ids = itertools.count()


class Meters:
    def __init__(self, root: p.Plan) -> None:
        plans = list(dict.fromkeys(root.walk()))
        self.numbers = {plan: number for number, plan in enumerate(plans)}
        self._query = QueryPlan(next(_ids), call_site(), list(map(self._described, plans)))

    def _described(self, plan: p.Plan) -> Operator:
        name = heading(plan)
        inputs = [self.numbers[each] for each in plan.children]
        return Operator(name, line(plan).removeprefix(name).strip(), inputs)

    def tag(self, rdd: BaseRDD, plan: p.Plan) -> Tag:
        rdd.query = self._query
        return Tag(self._query.id, rdd.id, self.numbers[plan])

    def time(self, rdd: BaseRDD, plan: p.Plan) -> None:
        """For an operator that is an RDD of its own, and not part of a fused query."""
        if rdd.query is None:  # or it hands on the RDD of its child
            compute = partial(_timed, self.tag(rdd, plan), rdd._compute())
            rdd.compute = freeze(compute, f"The function of {rdd.site}")

    def skeleton(self, plan: p.Plan, depth: int = 0) -> Part:
        if depth > _DEEPEST:
            return Part([self.numbers[each] for each in _fused(plan)], _NEVER, [], [])
        passing = []
        while isinstance(plan, p.Project | p.Filter):
            passing.append((self.numbers[plan], isinstance(plan, p.Filter)))
            plan = plan.child
        operators, children = [self.numbers[plan]], plan.children
        if not is_fused(plan):
            return Part(operators, (), [], passing)
        kinds = next((names for cls, names in _KINDS.items() if isinstance(plan, cls)), _NEVER)
        if isinstance(plan, p.Limit) and isinstance(plan.child, p.Sort):
            operators.append(self.numbers[plan.child])
            kinds, children = ("TOP_N",), plan.child.children
        elif isinstance(plan, p.Join):
            kind = swapped_kind(plan)
            kinds = (f"HASH_JOIN {(kind or plan.kind).upper()}",)
            children = children[::-1] if kind else children
        inputs = [self.skeleton(each, depth + 1) for each in children]
        return Part(operators, kinds, inputs, passing, _is_stable(plan))


def _is_stable(plan: p.Plan) -> bool:
    if isinstance(plan, x.PhysicalJoin):
        return bool(plan.order)
    ordering = plan.child if isinstance(plan, p.Limit) else plan
    return isinstance(ordering, x.StableSort | x.StableWindow)


def _fused(plan: p.Plan) -> Iterator[p.Plan]:
    yield plan
    for child in plan.children if is_fused(plan) else ():
        yield from _fused(child)


def _timed(tag: Tag, compute: Compute, index: int, split: Any, inputs: list[Records]) -> Records:
    return Records(partial(_reporting, tag, index), compute(index, split, inputs))


def _reporting(tag: Tag, index: int, records: Records) -> Iterator[list[pa.RecordBatch]]:
    figures = Figures()
    for batch in figures.timed(tag.operator, records):
        yield [batch]
    tag.report(index, figures)
