"""What a FROM clause can name: views, inline tables and table functions."""

from lineal.sql.analyzer.context import Context
from lineal.sql.analyzer.expressions import Resolver
from lineal.sql.analyzer.selecting import Item, finish
from lineal.sql.errors import AnalysisException
from lineal.sql.kernel.constants import evaluate_rows
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logical as p
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans.building import refreshed
from lineal.sql.plans.types import NULL, STRING
from lineal.sql.sources.local import LocalSource, RangeSource
from lineal.types.datatypes import StructType


def one_row() -> p.Plan:
    source = RangeSource(range(1), 1)
    source.name = "OneRowRelation"
    return p.Scan(source, (), ())


def named(node: parsed.UnresolvedRelation, context: Context) -> p.Plan:
    plan = context.tables.get(node.name[0].lower()) if len(node.name) == 1 else None
    plan = plan or context.catalog.relation(node.name)
    within = plan.source.qualifier if isinstance(plan, p.Scan) else ()
    return p.SubqueryAlias(refreshed(plan), (*within, node.name[-1]) if within else node.name)


def values(node: parsed.Values, context: Context) -> p.Plan:
    resolver = Resolver(context._replace(enclosing=None), one_row())
    rows = [list(resolver.expand(row)) for row in node.rows]
    if len(set(map(len, rows))) > 1:
        raise AnalysisException("[INVALID_INLINE_TABLE] The rows of VALUES differ in length")
    schema, columns = StructType(), []
    for place, cells in enumerate(zip(*rows)):
        types = {each.value.type for each in cells}
        if any(each.value.traits & ~(e.PYTHON | e.NOW) for each in cells):
            raise AnalysisException("[INVALID_INLINE_TABLE] VALUES can only hold constants")
        if STRING in types and types - {STRING, NULL}:
            raise AnalysisException(
                f"[INVALID_INLINE_TABLE] Column {place + 1} of VALUES mixes text with other types"
            )
        columns.append(resolver.site("VALUES").common(*(each.value for each in cells)))
        nullable = any(each.nullable for each in columns[-1])
        schema.add(cells[0].name or f"col{place + 1}", columns[-1][0].type, nullable)
    table = evaluate_rows(list(zip(*columns)))
    return p.Scan.of(LocalSource(table, schema, context.settings.parallelism))


def table_function(node: parsed.TableFunction, context: Context) -> p.Plan:
    call, resolver = node.call, Resolver(context, one_row())
    if isinstance(call, s.Apply) and str(call.function).lower() == "range":
        site = resolver.site("range")
        numbers = [
            site.constant(site.expect(resolver.value(x), "long")).value for x in call.arguments
        ]
        if not 1 <= len(numbers) <= 4 or None in numbers or 0 in numbers[2:]:
            raise site.wrong_count(len(numbers), "[start,] end[, step[, partitions]], none null")
        slices = numbers[3] if numbers[3:] else context.settings.parallelism
        return p.Scan.of(RangeSource(range(*numbers[:3]), slices))
    return finish(resolver.plan, [_generator(resolver, call)])


def lateral_view(node: parsed.LateralView, context: Context) -> p.Plan:
    child, call = context.plan(node.child), node.call
    if node.outer and isinstance(call, s.Apply):
        call = s.Apply(f"{str(call.function).removesuffix('_outer')}_outer", call.arguments)
    item = _generator(Resolver(context, child, lambda _: ()), call)
    item.names = node.columns
    made = finish(child, [item])
    added = [each.but(qualifier=(node.name,) if node.name else ()) for each in made.columns]
    return made.but(columns=(*child.output, *added))


def _generator(resolver: Resolver, call: s.Syntax) -> Item:
    item = Item(resolver.resolve(call))
    if not isinstance(item.value, e.Generator):
        raise AnalysisException(f"[UNSUPPORTED_GENERATOR.NOT_GENERATOR] {call} does not make rows")
    return item
