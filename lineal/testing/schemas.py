"""Comparing two schemas."""

import difflib
from collections.abc import Iterator

from lineal.sql.errors import PySparkAssertionError, PySparkTypeError
from lineal.types import datatypes as t


def assertSchemaEqual(
    actual: t.StructType,
    expected: t.StructType,
    ignoreNullable: bool = True,
    ignoreColumnOrder: bool = False,
    ignoreColumnName: bool = False,
) -> None:
    """Fail unless two schemas agree. Metadata counts only when nullability does.

    >>> assertSchemaEqual(spark.range(1).schema, spark.createDataFrame([], "id long").schema)
    """
    __tracebackhide__ = True
    sides = []
    for name, schema in ("actual", actual), ("expected", expected):
        if not isinstance(schema, t.StructType):
            raise PySparkTypeError(
                f"[NOT_EXPECTED_TYPE] `{name}` must be a StructType, not {type(schema).__name__}"
            )
        fields = sorted(schema, key=lambda each: each.name) if ignoreColumnOrder else list(schema)
        if ignoreColumnName:
            fields = [t.StructField(str(n), x.dataType, x.nullable) for n, x in enumerate(fields)]
        sides.append(list(_inside(t.StructType(fields), "", not ignoreNullable)))
    if sides[0] != sides[1]:
        lines = [line for line in difflib.ndiff(sides[0], sides[1]) if not line.startswith("?")]
        heading = ["[DIFFERENT_SCHEMA] Schemas do not match.", "--- actual", "+++ expected"]
        raise PySparkAssertionError("\n".join(heading + lines))


def _inside(kind: t.DataType, indent: str, exact: bool) -> Iterator[str]:
    """A line for each part of a type, with all that is to be compared."""
    parts: list[t.StructField] = []
    if isinstance(kind, t.StructType):
        parts = kind.fields
    elif isinstance(kind, t.ArrayType):
        parts = [t.StructField("element", kind.elementType, kind.containsNull)]
    elif isinstance(kind, t.MapType):
        value = t.StructField("value", kind.valueType, kind.valueContainsNull)
        parts = [t.StructField("key", kind.keyType), value]
    for part in parts:
        inner = part.dataType
        brief = isinstance(inner, t.StructType | t.ArrayType | t.MapType)
        line = f"{indent}{part.name!r}: {inner.typeName() if brief else inner.simpleString()}"
        if exact and not part.nullable:
            line += " not null"
        if exact and part.metadata:
            line += f" {dict(sorted(part.metadata.items()))}"
        yield line
        yield from _inside(inner, indent + "  ", exact)
