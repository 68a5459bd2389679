"""Joins."""

from lineal.sql.analyzer import scope
from lineal.sql.analyzer.context import Context, Enclosing
from lineal.sql.analyzer.exposing import reveal
from lineal.sql.analyzer.expressions import Resolver, as_condition, forbid
from lineal.sql.errors import AnalysisException
from lineal.sql.library.comparison import compared
from lineal.sql.library.site import Site
from lineal.sql.plans import logic, parsed
from lineal.sql.plans import logical as p
from lineal.sql.plans.building import defined_ids, refreshed
from lineal.sql.plans.expressions import Attribute, Definition


def join(node: parsed.Join, context: Context) -> p.Plan:
    left, lateral = context.plan(node.left), []
    if node.lateral:
        if node.kind not in ("inner", "cross", "left"):
            raise AnalysisException(
                f"[INVALID_LATERAL_JOIN_TYPE] A {node.kind} join cannot be LATERAL"
            )
        enclosing = Enclosing(Resolver(context, left, lambda _: ()).find)
        right = context._replace(enclosing=enclosing).plan(node.right)
        lateral = [Definition(name, value) for value, name in enclosing.parameters.items()]
    else:
        right = context.plan(node.right)
    if not defined_ids(right).isdisjoint(defined_ids(left)):
        right = refreshed(right)
    plan = p.Join(left, right, node.kind, lateral=lateral)
    names = node.using
    if node.natural:
        names = [
            x.name for x in left.output if scope.columns_named(right, x.name, context.settings)
        ]
    if names:
        return _using(plan, list(names), context)
    if node.condition is None:
        return plan
    resolver = Resolver(context, plan.but(kind="inner"))
    condition = as_condition(resolver.resolve(node.condition), "JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE")
    forbid(condition, "a join's condition", "UNSUPPORTED_EXPR_FOR_OPERATOR")
    if not resolver.used_hidden:
        return plan.but(condition=condition)
    wider = plan.map(lambda side: reveal(side, condition.references)).but(condition=condition)
    return p.Project(wider, (), plan.output, transparent=True)


def _using(plan: p.Join, names: list[str], context: Context) -> p.Plan:
    """The keys come first, and once."""
    site = Site(context.settings, "=")
    pairs = [(_key(plan.left, x, context), _key(plan.right, x, context)) for x in names]
    plan = plan.but(condition=logic.all_of([compared(site, "=", a, b) for a, b in pairs]))
    columns, definitions, keys = {each: each for each in plan.output}, [], []
    for a, b in pairs:
        if plan.kind == "full":
            merged = logic.coalesce(*site.common(columns[a], columns[b]))
            definitions.append(Definition.named(a.name, merged))
        keys.append(definitions[-1].attribute if definitions else b if plan.kind == "right" else a)
    used = {each for pair in pairs for each in pair}
    rest = [each for each in plan.output if each not in used]
    return p.Project(plan, definitions, (*keys, *rest), transparent=True)


def _key(side: p.Plan, name: str, context: Context) -> Attribute:
    if not (found := scope.columns_named(side, name, context.settings)):
        raise AnalysisException(
            f"[UNRESOLVED_USING_COLUMN_FOR_JOIN] One side of the join has no column `{name}`, "
            f"only {[each.name for each in side.output]}"
        )
    return found[0]
