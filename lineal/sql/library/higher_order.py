"""Functions that take a lambda."""

from lineal.sql.errors import AnalysisException
from lineal.sql.library.access import map_of, value_at
from lineal.sql.library.array_editing import zipped
from lineal.sql.library.array_sets import union
from lineal.sql.library.arrays import item_type
from lineal.sql.library.coercion import wider
from lineal.sql.library.maps import keys_of, values_of
from lineal.sql.library.registry import function
from lineal.sql.library.site import Callback, Site
from lineal.sql.library.structures import array_type, as_nullable, field_of, map_entries, map_type
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Lambda
from lineal.types import datatypes as t

VARIABLE = "namedlambdavariable()"  # what a result's name calls any variable of a lambda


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
    code = (
        f"CASE WHEN list_contains({{0}}, {decisive}) THEN {decisive} "
        f"WHEN list_count({{0}}) = len({{0}}) THEN NOT {decisive} END"
    )
    return site.native(code, k.BOOLEAN, answers, nullable=col.nullable or answers.type.containsNull)


@function("aggregate reduce", "col: array, initialValue: any, merge: lambda, finish: lambda = ?")
def _fold(site: Site, col: Expr, initial: Expr, merge: Callback, finish: Callback | None) -> Expr:
    """A state that `merge` updates with each item in turn, or what `finish` makes of the last."""
    check_arity(site, merge, 2)
    kind, items = as_nullable(initial.type), array_type(col)

    def step(state: Expr, item: Expr) -> Expr:
        merged = merge.body(state, item)
        if merged.type != k.NULL and not k.same_shape(merged.type, kind):
            shown = f"{k.type_sql(kind)}, as the first state is, not {k.type_sql(merged.type)}"
            raise site.mismatch(f"the result of `merge` must be {shown}")
        return site.cast(merged, kind)

    update = site.lambda_of(step, (kind, True), (items.elementType, items.containsNull))
    if finish is None:
        site.labels.append(f"lambdafunction({VARIABLE}, {VARIABLE})")
        return site.native("list_reduce({0}, {1}, {2})", kind, col, update, initial, nullable=True)
    check_arity(site, finish, 1)
    last = site.lambda_of(finish.body, (kind, True))
    code = "CASE WHEN {0} IS NOT NULL THEN invoke({3}, list_reduce({0}, {1}, {2})) END"
    nullable = col.nullable or last.nullable
    return site.native(code, last.type, col, update, initial, last, nullable=nullable)


def _of_pairs(site: Site, pairs: Expr, f: Callback) -> Expr:
    check_arity(site, f, 2)
    return site.each(pairs, lambda pair: f.body(field_of(pair, 0), field_of(pair, 1)))


@function("zip_with", "left: array, right: array, f: lambda")
def _zip_with(site: Site, left: Expr, right: Expr, f: Callback) -> Expr:
    """What `f` makes of the two items at each index. Nulls make up for the shorter array."""
    return _of_pairs(site, zipped(site, ["left", "right"], left, right), f)


@function("transform_keys", "col: map, f: lambda")
def _transform_keys(site: Site, col: Expr, f: Callback) -> Expr:
    """The map with what `f` makes of each key and value as that value's key."""

    def change(mapping: Expr) -> Expr:
        values = values_of(site, mapping, map_type(col).valueContainsNull)
        return map_of(site, _of_pairs(site, map_entries(mapping), f), values)

    return site.let(col, change)


def _with_values(site: Site, keys: Expr, values: Expr) -> Expr:
    """A map whose keys need no check."""
    items = array_type(values)
    kind = t.MapType(array_type(keys).elementType, items.elementType, items.containsNull)
    return site.native("map({0}, {1})", kind, keys, values)


@function("transform_values", "col: map, f: lambda")
def _transform_values(site: Site, col: Expr, f: Callback) -> Expr:
    """The map with what `f` makes of each key and value as that key's value."""
    return site.let(
        col, lambda m: _with_values(site, keys_of(site, m), _of_pairs(site, map_entries(m), f))
    )


@function("map_filter", "col: map, f: lambda")
def _map_filter(site: Site, col: Expr, f: Callback) -> Expr:
    """The entries for whose key and value `f` is true."""
    check_arity(site, f, 2)
    entries = map_entries(col)
    test = Callback(1, lambda entry: f.body(field_of(entry, 0), field_of(entry, 1)))
    return site.native("map_from_entries({0})", col.type, _filter(site, entries, test))


@function("map_zip_with", "col1: map, col2: map, f: lambda")
def _map_zip_with(site: Site, col1: Expr, col2: Expr, f: Callback) -> Expr:
    """The keys of either map, each with what `f` makes of it and of its two values."""
    check_arity(site, f, 3)
    a, b = map_type(col1), map_type(col2)
    kind = wider(a.keyType, b.keyType, site.settings) or item_type(
        site, a.keyType, b.keyType, "MAP_ZIP_WITH_DIFF_TYPES"
    )

    def merge(left: Expr, right: Expr) -> Expr:
        def value(key: Expr) -> Expr:
            return f.body(key, value_at(site, left, key), value_at(site, right, key))

        keys = union(site, keys_of(site, left, False), keys_of(site, right, False))
        return site.let(keys, lambda each: _with_values(site, each, site.each(each, value)))

    first = site.cast(col1, t.MapType(kind, a.valueType))
    second = site.cast(col2, t.MapType(kind, b.valueType))
    return site.let(first, lambda left: site.let(second, lambda right: merge(left, right)))
