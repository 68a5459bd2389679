"""Making containers, and getting at their fields, items and values."""

from lineal.sql.errors import (
    AnalysisException,
    ArrayIndexOutOfBoundsException,
    SparkRuntimeException,
)
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of, field_of, named_struct, without_negative_zeros
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import name_of, raising
from lineal.types import datatypes as t


@function("[] .", "col: any, key: any")
def _extract(site: Site, col: Expr, key: Expr) -> Expr:
    by_name = _is_field_access(col.type, key.type)
    if site.label is None:
        site.label = ("{}.{}" if by_name else "{}[{}]").format(*site.labels)
    if by_name:
        return field_named(site, col, site.constant(key, "the name of a field").value)
    if isinstance(col.type, t.MapType):
        return value_at(site, col, key)
    if not isinstance(col.type, t.ArrayType):
        raise AnalysisException(
            f"[INVALID_EXTRACT_BASE_FIELD_TYPE] Cannot take {site.labels[1]} from "
            f"{site.labels[0]}: it is {k.type_sql(col.type)}, and no struct, array or map"
        )
    index = site.expect(key, "integral", "long", what="an index")
    outside = "NULL"
    if site.mode == "ansi":
        message = (
            "'[INVALID_ARRAY_INDEX] The index ', {1}, ' is outside an array of ', "
            "len({0}), ' items. Use get() to get null'"
        )
        outside = raising(ArrayIndexOutOfBoundsException, message)
    code = (
        "CASE WHEN {1} >= 0 AND {1} < len({0}) THEN {0}[CAST({1} AS BIGINT) + 1] "
        f"WHEN {{0}} IS NOT NULL AND {{1}} IS NOT NULL THEN {outside} END"
    )
    return site.native(code, col.type.elementType, col, index, nullable=True, text="{0}[{1}]")


def _is_field_access(container: t.DataType, key: t.DataType) -> bool:
    if isinstance(container, t.ArrayType) and key == k.STRING:
        container = container.elementType
    return isinstance(container, t.StructType)


def field_named(site: Site, value: Expr, name: str) -> Expr:
    """A struct's field, or the array of that field of each struct in an array."""
    if isinstance(value.type, t.ArrayType):
        return site.each(value, lambda item: field_named(site, item, name))
    assert isinstance(value.type, t.StructType)
    names = value.type.names
    found = [n for n, each in enumerate(names) if site.settings.same_name(each, str(name))]
    if not found:
        listed = ", ".join(f"`{each}`" for each in names)
        raise AnalysisException(f"[FIELD_NOT_FOUND] There is no field `{name}`, only {listed}")
    if len(found) > 1:
        raise AnalysisException(
            f"[AMBIGUOUS_REFERENCE_TO_FIELDS] Several fields are called `{name}`"
        )
    return field_of(value, found[0])


def value_at(site: Site, mapping: Expr, key: Expr) -> Expr:
    kind = mapping.type
    assert isinstance(kind, t.MapType)
    if not k.same_shape(key.type, kind.keyType) and kind.keyType != k.STRING:
        site.common(key, Literal(None, kind.keyType))
    key, code = site.cast(key, kind.keyType), "map_extract_value({0}, {1})"
    return site.native(code, kind.valueType, mapping, key, nullable=True, text="{0}[{1}]")


@function("array", "*cols: any")
def _array(site: Site, *cols: Expr) -> Expr:
    """An array of the values."""
    return array_of(site.common(*cols))


@function("struct", "*cols: any")
def _struct(site: Site, *cols: Expr) -> Expr:
    """A struct of the values, whose fields have the names of their columns."""
    return named_struct([(site.names[n] or f"col{n + 1}", each) for n, each in enumerate(cols)])


@function("#row", "*cols: any")
def _row(site: Site, *cols: Expr) -> Expr:
    made = _struct(site, *cols)
    assert isinstance(made.type, t.StructType)
    parts = (f"{name}, {label}" for name, label in zip(made.type.names, site.labels))
    site.label = f"named_struct({', '.join(parts)})"
    return made


@function("named_struct", "*cols: any")
def _named_struct(site: Site, *cols: Expr) -> Expr:
    """A struct from names and values by turns."""
    if len(cols) % 2:
        raise site.wrong_count(len(cols), "names and values by turns")
    names = [site.constant(each, "a name").value for each in cols[::2]]
    if not all(isinstance(name, str) for name in names):
        raise site.mismatch("the name of a field must be text")
    return named_struct(list(zip(names, cols[1::2])))


@function("map", "*cols: any", in_python=False)
@function("create_map", "*cols: any")
def _map(site: Site, *cols: Expr) -> Expr:
    """A map from keys and values by turns."""
    if len(cols) % 2:
        raise site.wrong_count(len(cols), "keys and values by turns")
    site.label = f"map({', '.join(site.labels)})"
    return map_of(site, array_of(site.common(*cols[::2])), array_of(site.common(*cols[1::2])))


def map_of(site: Site, keys: Expr, values: Expr) -> Expr:
    """A map from two arrays. A null key is an error, as by default is one that comes twice."""
    assert isinstance(keys.type, t.ArrayType) and isinstance(values.type, t.ArrayType)
    if any(isinstance(each, t.MapType) for each in k.all_types(keys.type)):
        raise site.mismatch("the key of a map cannot hold a map", "INVALID_MAP_KEY_TYPE")
    kind = t.MapType(keys.type.elementType, values.type.elementType, values.type.containsNull)
    keys, made = without_negative_zeros(keys), "map({0}, {1})"
    if _are_plainly_keys(keys, values):
        return site.native(made, kind, keys, values, name="map")
    faults = {
        "len({0}) <> len({1})": "'A map needs as many keys as values'",
        "list_count({0}) < len({0})": "'[NULL_MAP_KEY] The key of a map cannot be null'",
    }
    if site.settings.last_key_wins:
        kept = "list_filter({0}, lambda x, i: list_position({0}, x) = i)"
        last = "list_transform(u, lambda x: {1}[-list_position(r, x)])"
        made = f"invoke(lambda u, r: map(u, {last}), {kept}, list_reverse({{0}}))"
    else:
        repeats = "list_filter({0}, lambda x, i: list_position({0}, x) < i)"
        # The kernel's count builds a hash table for each row, which only pays for many keys.
        many = "len({0}) > 50 THEN list_unique({0}) < len({0})"
        message = f"'[DUPLICATED_MAP_KEY] The key ', CAST({repeats}[1] AS VARCHAR), ' comes twice'"
        faults[f"CASE WHEN {many} ELSE len({repeats}) > 0 END"] = message
    checks = " ".join(
        f"WHEN {a} THEN {raising(SparkRuntimeException, b)}" for a, b in faults.items()
    )
    code = f"CASE WHEN {{0}} IS NULL OR {{1}} IS NULL THEN NULL {checks} ELSE {made} END"
    return site.native(code, kind, keys, values, name="map")


def _are_plainly_keys(keys: Expr, values: Expr) -> bool:
    """Whether the keys are different literals, and there is a value for each."""
    if not name_of(keys) == name_of(values) == "array":
        return False
    known = {each.value for each in keys.children if isinstance(each, Literal)} - {None}
    return len(known) == len(keys.children) == len(values.children)
