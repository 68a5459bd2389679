"""The physical form of each logical node.

`seen` says whether a node's partitions matter above it: because the program can see them, or
because Python is to work on them, which takes a process for each core.
"""

from lineal.sql.planner import joins
from lineal.sql.planner.exchanges import Exchanges
from lineal.sql.planner.layouts import Planned
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans import physical as x
from lineal.sql.plans.logic import row_number
from lineal.sql.settings import Settings


def physical_plan(plan: p.Plan, settings: Settings, seen: bool) -> p.Plan:
    planner, source = Planner(settings), plan
    while isinstance(source, p.Project | p.SubqueryAlias):
        source = source.child
    # Handing on all of a large input is most of the work, and one task does that on one core.
    copies = isinstance(source, p.Scan) and not planner.is_small(source)
    return planner.plan(plan, seen or copies).plan


class Planner(Exchanges):
    def plan(self, node: p.Plan, seen: bool) -> Planned:
        match node:
            case p.Scan():
                return self._scan(node, seen)
            case p.Hint():
                return self.plan(node.child, seen)
            case p.Aggregate():
                return self._aggregate(node, seen)
            case p.Window():
                return self._window(node, seen)
            case p.Sort():
                return self._sort(node, seen)
            case p.Limit():
                return self._limit(node)
            case p.Repartition():
                return self._repartition(node, seen)
            case p.Join():
                return joins.plan_join(self, node, seen or self.needs_partitions(node))
            case p.Union():
                parts = [self.plan(each, seen) for each in node.inputs]
                if self.settings.adaptive and not seen and all(each.count == 1 for each in parts):
                    return Planned(x.LocalUnion([each.plan for each in parts]), 1)
                return Planned(p.Union([each.plan for each in parts]))
            case p.MapBatches():
                return self._map_batches(node)
        return self.plan(node.children[0], seen or self.needs_partitions(node)).under(node)

    def needs_partitions(self, node: p.Plan) -> bool:
        # A function of the user's may be slow however few the rows are.
        if node.traits & (e.VOLATILE | e.EFFECT):
            return True
        return bool(node.traits & e.PYTHON) and not all(map(self.is_small, node.children))

    def input(self, node: p.Plan, child: p.Plan, seen: bool) -> Planned:
        """Of a node that brings rows together, and so hides the partitions that they were in."""
        return self.plan(child, self.settings.adaptive and self.spreads(node, seen))

    def _scan(self, node: p.Scan, seen: bool) -> Planned:
        if self.settings.adaptive and not seen:
            small = self.is_small(node)
            if small or (not self.settings.on_cluster and node.source.is_native(node.request)):
                fields = node.source, node.attributes, node.columns, node.predicates, node.limit
                return Planned(x.WholeScan(*fields, large=not small), 1)
        return Planned(node)

    def _aggregate(self, node: p.Aggregate, seen: bool) -> Planned:
        rows, calls = self.input(node, node.child, seen), [each.value for each in node.aggregates]
        keys, aggregates, mode, like = node.keys, node.aggregates, "complete", node.child
        if not rows.is_clustered(keys) and all(map(_can_merge, calls)):
            parts = [e.Definition(each.attribute.but(id=None), each.value) for each in aggregates]
            rows = rows.under(x.HashAggregate(node.child, keys, parts, mode="partial"))
            aggregates = [
                e.Definition(whole.attribute, _merged(part))
                for whole, part in zip(aggregates, parts)
            ]
            mode, like = "final", node
        rows = self.clustered(rows, keys, node, seen, like)
        return rows.under(x.HashAggregate(node.child, keys, aggregates, mode=mode))

    def _window(self, node: p.Window, seen: bool) -> Planned:
        rows = self.input(node, node.child, seen)
        window = x.StableWindow(node.child, node.definitions) if self.is_tiny(node) else node
        return self.clustered(rows, node.partition, node, seen, node.child).under(window)

    def _sorting(self, node: p.Sort, whole: bool) -> p.Sort:
        return (x.StableSort if self.is_tiny(node) else p.Sort)(node.child, node.order, whole)

    def _sort(self, node: p.Sort, seen: bool) -> Planned:
        if not node.whole:
            return self.plan(node.child, True).under(self._sorting(node, False))
        rows = self.input(node, node.child, seen)
        visible = seen or self.settings.shuffle_partitions
        if (
            rows.count != 1
            and self.spreads(node, seen, node)
            and (visible or not self.is_small(node))
        ):
            return self.shuffled(rows, "range", node.order, self.count(seen, node)).under(node)
        return self.gathered(rows, node).under(self._sorting(node, True))

    def _limit(self, node: p.Limit) -> Planned:
        sort = node.child if isinstance(node.child, p.Sort) and node.child.whole else None
        wanted = None if node.count is None else node.count + node.offset
        if sort is None or wanted is None:
            rows = self.plan(node.child, False)
            if rows.count != 1 and wanted is not None:
                rows = rows.under(p.Limit(node.child, wanted))
            return self.gathered(rows, node, wanted).under(node)
        rows = self.plan(sort.child, False)
        if rows.count != 1:
            rows = rows.under(self._sorting(sort, False)).under(p.Limit(sort, wanted))
        return self.gathered(rows, node).under(self._sorting(sort, True)).under(node)

    def _repartition(self, node: p.Repartition, seen: bool) -> Planned:
        if node.method == "coalesce" and node.count:
            rows = self.plan(node.child, node.count > 1)
            if rows.count == 1:
                return rows
            return Planned(x.Coalesce(rows.plan, node.count), 1 if node.count == 1 else None)
        rows = self.plan(node.child, self.settings.adaptive and not self.is_small(node))
        count = node.count or self.count(True, node)
        elastic = not node.count and self.settings.adaptive and self.settings.coalesce
        exchange = x.Exchange(
            rows.plan, node.method, count, node.keys, requested=True, elastic=elastic
        )
        return Planned(
            exchange, count, [node.keys] if node.method == "hash" else (), requested=True
        )

    def _map_batches(self, node: p.MapBatches) -> Planned:
        if node.keys is None:
            return Planned(node.map(lambda each: self.plan(each, True).plan))
        inputs, count = [], self.count(True, *node.inputs)
        spreads = node.keys and (
            not self.settings.adaptive or not all(map(self.is_small, node.inputs))
        )
        for each in node.inputs:
            keys = each.output[len(each.output) - node.keys :]
            rows = self.plan(each, bool(spreads) and self.settings.adaptive)
            if spreads and (len(node.inputs) > 1 or not rows.is_clustered(keys)):
                # Two inputs are two stages, whose partitions must stay in step.
                rows = Planned(x.Exchange(rows.plan, "hash", count, keys))
            elif not spreads:
                rows = self.gathered(rows, each)
            # The kernel's sort is not stable, and programs count on the order of a group's rows.
            order = [*map(e.Ordering, keys), e.Ordering(row_number(()))]
            inputs.append(p.Sort(rows.plan, order, False) if keys else rows.plan)
        return Planned(node.with_children(inputs))


def _can_merge(call: e.Expr) -> bool:
    assert isinstance(call, e.Aggregation)
    return bool(call.reduction.merge) and not call.distinct and not call.order


def _merged(part: e.Definition) -> e.Expr:
    call = part.value
    assert isinstance(call, e.Aggregation)
    reduction = call.reduction._replace(function=call.reduction.merge)
    return e.Aggregation(reduction, [part.attribute], call.type, call.nullable)
