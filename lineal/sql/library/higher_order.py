"""Functions that take a lambda."""

from lineal.sql.errors import AnalysisException
from lineal.sql.library.registry import function
from lineal.sql.library.site import Callback, Site
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Lambda
from lineal.types import datatypes as t


def check_arity(site: Site, f: Callback, *allowed: int) -> None:
    if f.arity not in allowed:
        raise AnalysisException(
            f"[INVALID_LAMBDA_FUNCTION_CALL.NUM_ARGS_MISMATCH] The lambda of `{site.name}` must "
            f"have {' or '.join(map(str, allowed))} parameters, not {f.arity}"
        )


def _of_items(site: Site, array: Expr, f: Callback, kind: str = "any") -> Lambda:
    """A lambda of an item, and perhaps of its index."""
    assert isinstance(array.type, t.ArrayType)
    check_arity(site, f, 1, 2)

    def body(item: Expr, *places: Expr) -> Expr:
        # The kernel counts from 1.
        indexes = [site.native("({0} - 1)", k.INT, each, name="index") for each in places]
        return site.expect(f.body(item, *indexes), kind, what="the lambda's result")

    variables = [(array.type.elementType, array.type.containsNull), (k.LONG, False)]
    return site.lambda_of(body, *variables[: f.arity])


@function("transform", "col: array, f: lambda")
def _transform(site: Site, col: Expr, f: Callback) -> Expr:
    """What `f` makes of each item, or of each item and its index."""
    change = _of_items(site, col, f)
    kind = t.ArrayType(change.type, change.nullable)
    return site.native("list_transform({0}, {1})", kind, col, change, nullable=col.nullable)


@function("filter", "col: array, f: lambda")
def _filter(site: Site, col: Expr, f: Callback) -> Expr:
    """The items for which `f` is true."""
    test = _of_items(site, col, f, "boolean")
    return site.native("list_filter({0}, {1})", col.type, col, test, nullable=col.nullable)


@function("exists forall", "col: array, f: lambda")
def _exists(site: Site, col: Expr, f: Callback) -> Expr:
    """Whether `f` is true of any item, or of all. It is null if only a null could decide."""
    check_arity(site, f, 1)
    answers = site.each(
        col, lambda x: site.expect(f.body(x), "boolean", what="the lambda's result")
    )
    assert isinstance(answers.type, t.ArrayType)
    decisive = "true" if site.name == "exists" else "false"
    code = f"CASE WHEN list_contains({{0}}, {decisive}) THEN {decisive} WHEN list_count({{0}}) = len({{0}}) THEN NOT {decisive} END"
    return site.native(code, k.BOOLEAN, answers, nullable=col.nullable or answers.type.containsNull)
