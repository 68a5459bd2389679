"""Measuring arrays, and finding their items."""

from lineal.sql.errors import ArrayIndexOutOfBoundsException, SparkRuntimeException
from lineal.sql.library import coercion
from lineal.sql.library.access import value_at
from lineal.sql.library.comparison import sort_key
from lineal.sql.library.registry import function, native
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_type
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.sql.plans.logic import raising
from lineal.types import datatypes as t

ZERO_INDEX = raising(
    SparkRuntimeException, "'[INVALID_INDEX_OF_ZERO] The first item has index 1, and the last -1'"
)


def item_type(
    site: Site, a: t.DataType, b: t.DataType, problem: str = "ARRAY_FUNCTION_DIFF_TYPES"
) -> t.DataType:
    """The type in which items of two types meet. Text does not become a number, nor the reverse."""
    kind = coercion.wider(a, b, site.settings)
    if kind is None and k.same_shape(a, b):
        return a
    if kind is None or _mixes_text(a, b):
        shown = f"{k.type_sql(a)} and {k.type_sql(b)}"
        raise site.mismatch(f"{shown} are different types", problem)
    return kind


def _mixes_text(a: t.DataType, b: t.DataType) -> bool:
    if k.NULL not in (a, b) and (a == k.STRING) != (b == k.STRING):
        return True
    return any(map(_mixes_text, k.parts_of(a), k.parts_of(b)))


def with_items(site: Site, array: Expr, kind: t.DataType) -> Expr:
    return site.cast(array, t.ArrayType(kind, array_type(array).containsNull))


def alike(site: Site, array: Expr, item: Expr) -> tuple[Expr, Expr]:
    """An array and a value, with one type for the value and the items."""
    kind = item_type(site, array_type(array).elementType, item.type)
    return with_items(site, array, kind), site.cast(item, kind)


def check_orderable(site: Site, array: Expr) -> None:
    if not k.is_orderable(array.type):
        shown = k.type_sql(array_type(array).elementType)
        raise site.mismatch(f"values of {shown} cannot be compared", "INVALID_ORDERING_TYPE")


def sought(site: Site, array: Expr, item: Expr) -> tuple[Expr, Expr]:
    """As `alike`, for a value to compare the items with."""
    if item.type == k.NULL:
        raise site.mismatch("a null without a type cannot be looked for", "NULL_TYPE")
    check_orderable(site, array)
    return alike(site, array, item)


@function("size cardinality", "col: array|map")
def _size(site: Site, col: Expr) -> Expr:
    """How many items or entries there are. Of a null it is null, or -1 without ANSI mode."""
    code = "len({0})" if isinstance(col.type, t.ArrayType) else "cardinality({0})"
    if site.settings.ansi:
        return site.native(code, k.INT, col)
    return site.native(f"coalesce(CAST({code} AS INTEGER), -1)", k.INT, col, nullable=False)


native("array_size", "col: array", k.INT, "len({0})", "How many items there are.")


@function("array_contains", "col: array, value: lit any")
def _contains(site: Site, col: Expr, value: Expr) -> Expr:
    """Whether an item equals the value. If none does and one is null, it is null."""
    col, value = sought(site, col, value)
    if not array_type(col).containsNull:
        return site.native("list_contains({0}, {1})", k.BOOLEAN, col, value, strict=True)
    code = "(list_contains({0}, {1}) OR CASE WHEN list_position({0}, NULL) IS NULL THEN false END)"
    return site.native(code, k.BOOLEAN, col, value, nullable=True, strict=True)


@function("array_position", "col: array, value: lit any")
def _position(site: Site, col: Expr, value: Expr) -> Expr:
    """Where the value first comes, counted from 1, or 0 if it does not."""
    found = "coalesce(list_position({0}, {1}), 0)"
    code = f"CASE WHEN {{0}} IS NOT NULL AND {{1}} IS NOT NULL THEN {found} END"
    return site.native(code, k.LONG, *sought(site, col, value), strict=True)


@function("element_at", "col: array|map, extraction: lit any")
@function("try_element_at", "col: array|map, extraction: any")
def _element_at(site: Site, col: Expr, key: Expr) -> Expr:
    """A map's value for a key, or an array's item counted from 1, or from -1 at its end."""
    if isinstance(col.type, t.MapType):
        return _value_for(site, col, col.type, key)
    index, outside = site.expect(key, "integral", what="an index"), ""
    if site.mode == "ansi" and site.name == "element_at":
        message = (
            "'[INVALID_ARRAY_INDEX_IN_ELEMENT_AT] The index ', {1}, ' is outside an array of ', "
            "len({0}), ' items. Use try_element_at to get null'"
        )
        failure = raising(ArrayIndexOutOfBoundsException, message)
        outside = f"WHEN {{1}} > len({{0}}) OR {{1}} < -len({{0}}) THEN {failure}"
    zero = f"WHEN {{1}} = 0 AND {{0}} IS NOT NULL THEN {ZERO_INDEX}"
    code = f"CASE {zero} {outside} ELSE {{0}}[{{1}}] END"
    return site.native(code, array_type(col).elementType, col, index, nullable=True, strict=True)


def _value_for(site: Site, col: Expr, kind: t.MapType, key: Expr) -> Expr:
    """Unlike a subscript, which narrows the key it is given, this widens the map's keys."""
    wide = item_type(site, kind.keyType, key.type, "MAP_FUNCTION_DIFF_TYPES")
    if k.same_shape(wide, kind.keyType):
        return value_at(site, col, key)
    keys = with_items(site, site.native("map_keys({0})", t.ArrayType(kind.keyType), col), wide)
    code = "map_values({0})[list_position({1}, {2})]"
    return site.native(code, kind.valueType, col, keys, site.cast(key, wide), nullable=True)


@function("get", "col: array, index: int")
def _get(site: Site, col: Expr, index: Expr) -> Expr:
    """The item at an index counted from 0, or null if there is none."""
    code = "{0}[CASE WHEN {1} >= 0 THEN CAST({1} AS BIGINT) + 1 END]"
    return site.native(code, array_type(col).elementType, col, index, nullable=True, strict=True)


@function("array_min array_max", "col: array")
def _extreme(site: Site, col: Expr) -> Expr:
    """The least or greatest item that is not null."""
    check_orderable(site, col)
    kind, which = array_type(col).elementType, site.name.removeprefix("array_")
    if not isinstance(kind, k.NESTED):
        return site.native(f"list_{which}({{0}})", kind, col, nullable=True)

    def pick(items: Expr) -> Expr:
        keys = site.each(items, lambda x: sort_key(site, x))
        code = f"{{0}}[list_position({{1}}, list_{which}({{1}}))]"
        return site.native(code, kind, items, keys, nullable=True)

    return site.let(col, pick)
