"""Whether rows fit a table's columns, and the columns that they would add."""

from collections.abc import Callable
from functools import partial

from lineal.sql.column import Column
from lineal.sql.errors import AnalysisException
from lineal.sql.plans import syntax as s
from lineal.sql.rewrites.conforming import conform
from lineal.sql.rewrites.spelling import bound
from lineal.types import datatypes as t
from lineal.types.arrow import find_name


def renamed(schema: t.StructType, name_of: Callable[[t.StructField], str]) -> t.StructType:
    """With other names at every depth. All may be null, and Delta's own notes are gone."""

    def inner(kind: t.DataType) -> t.DataType:
        if isinstance(kind, t.ArrayType):
            return t.ArrayType(inner(kind.elementType))
        if isinstance(kind, t.MapType):
            return t.MapType(inner(kind.keyType), inner(kind.valueType))
        return renamed(kind, name_of) if isinstance(kind, t.StructType) else kind

    def notes(field: t.StructField) -> dict[str, object]:
        return {key: x for key, x in field.metadata.items() if not key.startswith(("delta.", "__"))}

    return t.StructType(
        t.StructField(name_of(each), inner(each.dataType), True, notes(each)) for each in schema
    )


def loosened(schema: t.StructType) -> t.StructType:
    return renamed(schema, lambda field: field.name)


def merged(table: t.StructType, rows: t.StructType, path: str = "") -> t.StructType:
    """The table's fields as they are, and then those that only the rows have."""
    fields = {each.name: each for each in table}
    for given in loosened(rows):
        if (name := find_name(given.name, table.names)) is None:
            fields[given.name] = given
        else:
            old = table[name]
            kind = _merged(old.dataType, given.dataType, path + name)
            fields[name] = t.StructField(name, kind, old.nullable, old.metadata)
    return t.StructType(fields.values())


def _merged(old: t.DataType, given: t.DataType, path: str) -> t.DataType:
    if isinstance(old, t.StructType) and isinstance(given, t.StructType):
        return merged(old, given, f"{path}.")
    if isinstance(old, t.ArrayType) and isinstance(given, t.ArrayType):
        return t.ArrayType(_merged(old.elementType, given.elementType, path), old.containsNull)
    if isinstance(old, t.MapType) and isinstance(given, t.MapType):
        keys = _merged(old.keyType, given.keyType, path)
        return t.MapType(keys, _merged(old.valueType, given.valueType, path), old.valueContainsNull)
    if isinstance(old, t.IntegralType) and isinstance(given, t.IntegralType):
        given = old if given.bits <= old.bits else given
    if given in (old, t.NullType()):
        return old
    raise AnalysisException(
        f"[DELTA_FAILED_TO_MERGE_FIELDS] The table's `{path}` is {old.simpleString()}, and the "
        f"rows' is {given.simpleString()}. Cast it, or overwrite with the option overwriteSchema"
    )


def column(*path: str) -> Column:
    """By its exact name, which may hold dots."""
    return Column(s.Name(path))


def stored_as(kind: t.DataType, value: Column) -> Column:
    """Cast by ANSI rules, with the fields of structs matched by name."""
    loose = loosened(t.StructType().add("value", kind))[0].dataType
    return Column(bound("store", partial(conform, loose), value._syntax))
