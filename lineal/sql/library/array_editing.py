"""Arrays that are made by cutting, extending or combining others."""

from lineal.sql.errors import SparkRuntimeException
from lineal.sql.library.arrays import ZERO_INDEX, alike, sought
from lineal.sql.library.registry import function
from lineal.sql.library.sequences import limited
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_type
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.logic import raising, slots
from lineal.types import datatypes as t


@function("slice", "x: array, start: int, length: int")
def _slice(site: Site, x: Expr, start: Expr, length: Expr) -> Expr:
    """At most `length` items from `start`, which counts from 1, or from -1 at the end."""
    zero = "'[INVALID_PARAMETER_VALUE.START] A slice starts at 1 or at -1, not at 0'"
    negative = "'[INVALID_PARAMETER_VALUE.LENGTH] The length of a slice cannot be ', {2}"
    first = "CASE WHEN {1} < 0 THEN len({0}) + {1} + 1 ELSE {1} END"
    code = (
        "CASE WHEN {0} IS NULL OR {1} IS NULL OR {2} IS NULL THEN NULL "
        f"WHEN {{1}} = 0 THEN {raising(SparkRuntimeException, zero)} "
        f"WHEN {{2}} < 0 THEN {raising(SparkRuntimeException, negative)} "
        "WHEN {1} < -len({0}) THEN [] "
        f"ELSE list_slice({{0}}, {first}, {first} + {{2}} - 1) END"
    )
    return site.native(code, x.type, x, start, length)


@function("array_append array_prepend", "col: array, value: lit any")
def _extend(site: Site, col: Expr, value: Expr) -> Expr:
    """The array with a value after its last item, or before its first."""
    col, value = alike(site, col, value)
    parts = "{0}, [{1}]" if site.name == "array_append" else "[{1}], {0}"
    code = f"CASE WHEN {{0}} IS NOT NULL THEN list_concat({parts}) END"
    return site.native(code, t.ArrayType(value.type), col, value, nullable=col.nullable)


@function("array_insert", "arr: array, pos: integral, value: lit any")
def _insert(site: Site, arr: Expr, pos: Expr, value: Expr) -> Expr:
    """The array with a value at a place counted from 1, or from -1 at the end. Nulls fill a gap."""
    arr, value = alike(site, arr, value)
    before = "CASE WHEN {1} < 0 THEN len({0}) + {1} + 1 ELSE {1} - 1 END"
    placed = (
        "CASE WHEN n < 0 THEN list_concat(list_resize([{2}], 1 - n), {0}) "
        "ELSE list_concat(list_resize({0}, n), [{2}], list_slice({0}, n + 1, len({0}))) END"
    )
    code = (
        f"CASE WHEN {{0}} IS NULL OR {{1}} IS NULL THEN NULL WHEN {{1}} = 0 THEN {ZERO_INDEX} "
        f"ELSE invoke(lambda n: {placed}, {limited(before, 'abs({1})')}) END"
    )
    kind, nullable = t.ArrayType(value.type), arr.nullable or pos.nullable
    return site.native(code, kind, arr, site.cast(pos, k.LONG), value, nullable=nullable)


@function("array_remove", "col: array, element: lit any")
def _remove(site: Site, col: Expr, element: Expr) -> Expr:
    """The items that do not equal a value."""
    col, element = (
        sought(site, col, element) if element.type != k.NULL else alike(site, col, element)
    )
    kept = "CASE WHEN v IS NOT NULL THEN list_filter({0}, lambda x: x IS DISTINCT FROM v) END"
    return site.native(f"invoke(lambda v: {kept}, {{1}})", col.type, col, element)


@function("array_compact", "col: array")
def compact(site: Site, col: Expr) -> Expr:
    """The items that are not null."""
    kind = t.ArrayType(array_type(col).elementType, False)
    return site.native("list_filter({0}, lambda x: x IS NOT NULL)", kind, col)


@function("array_repeat", "col: any, count: int")
def _repeat(site: Site, col: Expr, count: Expr) -> Expr:
    """An array that has one value so many times."""
    code = f"repeat([{{0}}], {limited('{1}')})"
    kind = t.ArrayType(col.type, col.nullable)
    return site.native(code, kind, col, count, nullable=count.nullable)


@function("flatten", "col: array")
def _flatten(site: Site, col: Expr) -> Expr:
    """The items of an array's arrays, one after another. It is null if any of those is."""
    outer = array_type(col)
    if not isinstance(outer.elementType, t.ArrayType):
        raise site.mismatch(f"it needs an array of arrays, not {k.type_sql(outer)}")
    code = "flatten({0})"
    if outer.containsNull:
        code = "CASE WHEN list_count({0}) = len({0}) THEN flatten({0}) END"
    return site.native(code, outer.elementType, col, nullable=col.nullable or outer.containsNull)


@function("arrays_zip", "*cols: array")
def _zip(site: Site, *cols: Expr) -> Expr:
    """A struct of the items at each index. Nulls make up for the shorter arrays."""
    names = [name or str(n) for n, name in enumerate(site.names)]
    return zipped(site, names, *cols)


def zipped(site: Site, names: list[str], *arrays: Expr) -> Expr:
    row = t.StructType.of([(name, array_type(x).elementType) for name, x in zip(names, arrays)])
    present = " AND ".join([f"{{{n}}} IS NOT NULL" for n in range(len(arrays))])
    code = f"CASE WHEN {present} THEN list_zip({slots(len(arrays))}) END" if arrays else "[]"
    return site.native(code, t.ArrayType(row, False), *arrays)


@function("array_join", "col: array, delimiter: lit string, null_replacement: lit string = ?")
def _join(site: Site, col: Expr, delimiter: Expr, replacement: Expr | None) -> Expr:
    """The items as one text. Nulls are left out, unless they have a replacement."""
    texts = site.each(col, lambda x: site.expect(x, "string", what="an item"))
    if array_type(col).elementType == k.STRING:
        texts = col
    if replacement:
        filled = "CASE WHEN r IS NOT NULL THEN list_transform({0}, lambda x: coalesce(x, r)) END"
        texts = site.native(f"invoke(lambda r: {filled}, {{1}})", texts.type, texts, replacement)
    if isinstance(delimiter, Literal) and delimiter.value is not None:
        joined = "coalesce(list_aggregate({0}, 'string_agg', {1}), '')"
    else:  # the kernel's separator must be a constant
        parts = "list_transform({0}, lambda x: {1} || x)"
        joined = (
            f"substr(coalesce(list_aggregate({parts}, 'string_agg', ''), ''), length({{1}}) + 1)"
        )
    return site.native(f"CASE WHEN {{0}} IS NOT NULL THEN {joined} END", k.STRING, texts, delimiter)
