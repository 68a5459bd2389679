"""Taking maps apart, and making them of arrays, of text and of other maps."""

from lineal.sql.library.access import map_of
from lineal.sql.library.arrays import item_type
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of, array_type, field_of, map_entries, map_type
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.types import datatypes as t


@function("map_keys", "col: map")
def keys_of(site: Site, col: Expr, has_nulls: bool = True) -> Expr:
    """The keys, as an array."""
    return site.native(
        "map_keys({0})", t.ArrayType(map_type(col).keyType, has_nulls), col, name="map_keys"
    )


@function("map_values", "col: map")
def values_of(site: Site, col: Expr, has_nulls: bool = True) -> Expr:
    """The values, as an array."""
    kind = t.ArrayType(map_type(col).valueType, has_nulls)
    return site.native("map_values({0})", kind, col, name="map_values")


@function("map_entries", "col: map")
def _entries(site: Site, col: Expr) -> Expr:
    """An array with a struct of each key and its value."""
    return map_entries(col)


@function("map_contains_key", "col: map, value: lit any")
def _contains_key(site: Site, col: Expr, value: Expr) -> Expr:
    """Whether a value is one of the keys."""
    if value.type != k.NULL:
        item_type(site, map_type(col).keyType, value.type, "MAP_FUNCTION_DIFF_TYPES")
    return site.apply("array_contains", keys_of(site, col), value)


@function("map_from_arrays", "col1: array, col2: array")
def _from_arrays(site: Site, col1: Expr, col2: Expr) -> Expr:
    """A map from an array of keys and an array of as many values."""
    return map_of(site, col1, col2)


@function("map_from_entries", "col: array")
def from_entries(site: Site, col: Expr) -> Expr:
    """A map from structs of a key and a value. It is null if one of the structs is."""
    kind = array_type(col)
    if not (isinstance(kind.elementType, t.StructType) and len(kind.elementType) == 2):
        raise site.mismatch(f"it needs structs of two fields, not {k.type_sql(kind.elementType)}")
    if kind.containsNull:
        code = "CASE WHEN list_count({0}) = len({0}) THEN {0} END"
        col = site.native(code, t.ArrayType(kind.elementType, False), col, nullable=True)

    def make(entries: Expr) -> Expr:
        keys = site.each(entries, lambda entry: field_of(entry, 0))
        return map_of(site, keys, site.each(entries, lambda entry: field_of(entry, 1)))

    return site.let(col, make)


@function("map_concat", "*cols: map")
def _concat(site: Site, *cols: Expr) -> Expr:
    """The entries of all the maps, which may share no key."""
    if not cols:
        return site.native("map()", t.MapType(k.STRING, k.STRING))
    entries = array_of([map_entries(each) for each in site.common(*cols)])
    return from_entries(site, site.apply("flatten", entries))


@function("str_to_map", "text: string, pairDelim: string = ',', keyValueDelim: string = ':'")
def _from_text(site: Site, text: Expr, between: Expr, within: Expr) -> Expr:
    """A map from text, cut into entries by one regular expression and each in two by another."""

    def make(pairs: Expr) -> Expr:
        keys = site.native("list_transform({0}, lambda p: p[1])", t.ArrayType(k.STRING), pairs)
        values = site.native("list_transform({0}, lambda p: p[2])", keys.type, pairs)
        return map_of(site, keys, values)

    entries = site.apply("split", text, between)
    if within.nullable:
        entries = site.native(
            "CASE WHEN {1} IS NOT NULL THEN {0} END", entries.type, entries, within
        )
    pairs = site.each(entries, lambda x: site.apply("split", x, within, Literal(2, k.INT)))
    return site.let(pairs, make)
