"""sqlglot's queries as parsed plans."""

from collections.abc import Sequence
from itertools import chain, islice, product

from sqlglot import exp

from lineal.sql.errors import AnalysisException
from lineal.sql.limits import room_to_recurse
from lineal.sql.parser.dialect import Node, only, parse, syntax_error, unsupported
from lineal.sql.parser.expressions import ExpressionReader
from lineal.sql.parser.tables import pivoted, sampled
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.grouping_sets import MOST_SETS, cube, rollup

_MODIFIERS = ("with_", "order", "sort", "distribute", "cluster", "limit", "offset")
_LAYOUT_HINTS = ("coalesce", "repartition", "repartition_by_range", "rebalance")


def parse_expression(text: str) -> s.Syntax:
    with room_to_recurse():
        node = parse(query := f"SELECT {text}")
        if not isinstance(node, exp.Select) or len(node.expressions) != 1:
            raise syntax_error(text, "it must be one expression")
        only(node, "expressions")
        return QueryReader(query, {}).read(node.expressions[0])


class QueryReader(ExpressionReader):
    def query(self, node: Node) -> parsed.Relation:
        relation: parsed.Relation
        if isinstance(node, exp.Select):
            outer, self.windows = (
                self.windows,
                {x.name.lower(): x for x in node.args.get("windows") or ()},
            )
            relation = self._modified_query(self._select(node), node)
            self.windows = outer
            return relation
        if isinstance(node, exp.SetOperation):
            only(node, "this", "expression", "distinct", *_MODIFIERS)
            left, right = self.query(node.this), self.query(node.expression)
            relation = parsed.SetOperation(left, right, node.key, bool(node.args.get("distinct")))
        elif isinstance(node, exp.Subquery):
            only(node, "this", *_MODIFIERS)
            relation = self.query(node.this)
        elif isinstance(node, exp.Values):
            relation = self._aliased(self._values(node), node)
        else:
            raise unsupported(node)
        return self._modified_query(relation, node)

    def _modified_query(self, relation: parsed.Relation, node: Node) -> parsed.Relation:
        def keys(clause: str) -> list[s.Syntax]:
            return self.all(node.args[clause].expressions) if node.args.get(clause) else []

        if spread := keys("distribute") or keys("cluster"):
            plain = [each.value if isinstance(each, s.SortKey) else each for each in spread]
            relation = parsed.Repartition(relation, "hash", None, plain)
        if order := keys("order") or keys("sort") or keys("cluster"):
            relation = parsed.Sort(relation, order, bool(node.args.get("order")), ordinals=True)
        count, offset = (self._count(node.args.get(clause)) for clause in ("limit", "offset"))
        if count or offset:
            relation = parsed.Limit(relation, count, offset)
        if tables := node.args.get("with_"):
            only(tables, "expressions")
            named = {
                each.alias: self._aliased(self.query(each.this), each)
                for each in tables.expressions
            }
            if len({name.lower() for name in named}) < len(tables.expressions):
                raise AnalysisException("[DUPLICATED_CTE_NAMES] WITH defines a name twice")
            relation = parsed.With(relation, named)
        return relation

    def _count(self, clause: Node | None) -> s.Syntax | None:
        if clause is None or isinstance(clause.expression, exp.Var):  # LIMIT ALL
            return None
        only(clause, "expression")
        return self.read(clause.expression)

    def _select(self, node: Node) -> parsed.Relation:
        clauses = (
            "expressions distinct from_ joins laterals where group having qualify windows hint"
        )
        only(node, *clauses.split(), *_MODIFIERS)
        given = node.args
        relation: parsed.Relation = parsed.OneRowRelation()
        if given.get("from_"):
            relation = self._joined(self._table(given["from_"].this), node)
        for view in given.get("laterals") or ():
            only(view, "this", "view", "outer", "alias")
            call, outer = self.read(view.this), bool(view.args.get("outer"))
            relation = parsed.LateralView(
                relation, call, outer, view.alias, view.alias_column_names
            )
        hints = (
            [self.read(x) for x in given["hint"].expressions if not isinstance(x, str)]
            if given.get("hint")
            else []
        )
        calls = [each for each in hints if isinstance(each, s.Apply)]
        for hint in calls:
            if hint.arguments and str(hint.function).lower() not in _LAYOUT_HINTS:
                relation = parsed.Hint(relation, str(hint.function), hint.arguments)
        if condition := self.optional(given.get("where")):
            relation = parsed.Filter(relation, condition)
        if not node.expressions:
            raise syntax_error(self.text, "SELECT needs at least one column")
        items, qualify = self.all(node.expressions), self.optional(given.get("qualify"))
        if given.get("group") or given.get("having"):
            keys, sets = self._grouping(given.get("group"))
            having = self.optional(given.get("having"))
            relation = parsed.Aggregate(relation, items, keys, sets, having, qualify, ordinals=True)
        else:
            relation = parsed.Project(relation, items, qualify)
        if distinct := given.get("distinct"):
            only(distinct)
            relation = parsed.Distinct(relation)
        for hint in reversed(calls):
            if str(hint.function).lower() in _LAYOUT_HINTS:
                relation = parsed.Hint(relation, str(hint.function), hint.arguments)
        return relation

    def _grouping(self, node: Node | None) -> tuple[list[s.Syntax] | None, list[list[int]] | None]:
        if node is None:
            return [], None
        only(node, "expressions", "all", "rollup", "cube", "grouping_sets")
        if node.args.get("all"):
            return None, None
        if not any(node.args.values()):
            raise syntax_error(self.text, "GROUP BY needs at least one key")
        keys: list[s.Syntax] = []

        def places(each: Node) -> list[int]:
            found = []
            for key in self.all(each.expressions if isinstance(each, exp.Tuple) else [each]):
                keys.extend([] if key in keys else [key])
                found.append(keys.index(key))
            return found

        def sets_of(each: Node, members: Sequence[Node] = ()) -> list[list[int]]:
            if isinstance(each, exp.GroupingSets):
                return [one for part in each.expressions for one in sets_of(part)]
            if isinstance(each, exp.Cube | exp.Rollup):
                parts = [places(part) for part in each.expressions or members]
                chosen = (cube if isinstance(each, exp.Cube) else rollup)(len(parts))
                return [[place for at in some for place in parts[at]] for some in chosen]
            return [places(each)]

        after = [
            x for name in ("rollup", "cube", "grouping_sets") for x in node.args.get(name) or ()
        ]
        factors = [sets_of(each) for each in node.expressions]
        if after:
            return keys, [one for each in after for one in sets_of(each, node.expressions)]
        if not any(
            isinstance(x, exp.Cube | exp.Rollup | exp.GroupingSets) for x in node.expressions
        ):
            return keys, None
        return keys, [list(chain(*each)) for each in islice(product(*factors), MOST_SETS + 1)]

    def _joined(self, relation: parsed.Relation, node: Node) -> parsed.Relation:
        for join in node.args.get("joins") or ():
            only(join, "this", "side", "kind", "method", "on", "using", "pivots")
            kind, side = join.kind.lower(), join.side.lower()
            if join.method not in ("", "NATURAL") or kind not in (
                "",
                "inner",
                "outer",
                "cross",
                "semi",
                "anti",
            ):
                raise unsupported(join)
            if kind in ("semi", "anti") and side not in ("", "left"):
                raise unsupported(join)
            kind = kind if kind in ("semi", "anti", "cross") else side or "inner"
            on, using = join.args.get("on"), [each.name for each in join.args.get("using") or ()]
            right, lateral = self._table(join.this), isinstance(join.this, exp.Lateral)
            natural = join.method == "NATURAL"
            relation = parsed.Join(
                relation, right, kind, on and self.read(on), using, natural, lateral
            )
            relation = pivoted(self, relation, join)
        return relation

    def _table(self, node: Node) -> parsed.Relation:
        relation: parsed.Relation
        if isinstance(node, exp.Values):
            return self._aliased(self._values(node), node)
        only(node, "this", "alias", "db", "catalog", "joins", "sample", "pivots")
        inner = node.this
        if isinstance(inner, exp.Anonymous) and inner.name.lower() == "identifier":
            relation = parsed.UnresolvedRelation(self.identifier(inner))
        elif isinstance(inner, exp.Anonymous):
            relation = parsed.TableFunction(self.read(inner))
        elif isinstance(node, exp.Table) and isinstance(inner, exp.Identifier):
            relation = parsed.UnresolvedRelation(tuple(each.name for each in node.parts))
        elif isinstance(inner, exp.Table) or (
            isinstance(inner, exp.Subquery) and not inner.args.keys() & {*_MODIFIERS}
        ):
            relation = self._table(inner)
        elif isinstance(node, exp.Subquery | exp.Lateral):
            # Without an alias it still hides the columns that it has dropped.
            relation = self.query(inner)
            relation = relation if node.args.get("alias") else parsed.SubqueryAlias(relation, None)
        else:
            raise unsupported(node)
        relation = self._aliased(sampled(self, relation, node), node)
        return self._joined(pivoted(self, relation, node), node)

    def _values(self, node: Node) -> parsed.Relation:
        only(node, "expressions", "alias", *_MODIFIERS)
        return parsed.Values([self.all(row.expressions) for row in node.expressions])

    def _aliased(self, relation: parsed.Relation, node: Node) -> parsed.Relation:
        if not node.args.get("alias"):
            return relation
        return parsed.SubqueryAlias(relation, node.alias or None, node.alias_column_names)
