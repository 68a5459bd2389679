"""What each row of a table must meet. A query computes the verdict, and the writer acts on it."""

import json
import re
from collections.abc import Iterator, Mapping

import pyarrow as pa

from lineal.sql import functions as F
from lineal.sql.column import Column, call
from lineal.sql.connectors.delta.errors import DeltaInvariantViolationException
from lineal.sql.connectors.delta.features import all_fields, refuse
from lineal.sql.connectors.delta.schemas import column
from lineal.types import datatypes as t
from lineal.types.arrow import list_parts

PREFIX = "delta.constraints."
_VIOLATED = "[DELTA_VIOLATE_CONSTRAINT_WITH_VALUES]"


def checks_of(schema: t.StructType, properties: Mapping[str, str]) -> Iterator[tuple[Column, str]]:
    """Each condition, with what to say of a row for which it is false or null."""
    for key, text in properties.items():
        if key.startswith(PREFIX):
            yield F.expr(text), f"{_VIOLATED} CHECK {key.removeprefix(PREFIX)} ({text}) fails"
    for path, field in all_fields(schema):
        if noted := field.metadata.get("delta.invariants"):
            text = json.loads(noted)["expression"]["expression"]
            yield F.expr(text), f"{_VIOLATED} The invariant ({text}) fails"
        if declared := field.metadata.get("__CHAR_VARCHAR_TYPE_STRING"):
            if not (limit := re.fullmatch(r"varchar\((\d+)\)", declared)):
                refuse(f"Writing to the {declared} column `{field.name}` of a Delta table")
            fits = F.coalesce(F.length(column(*path)), F.lit(0)) <= int(limit[1])
            yield fits, f"[DELTA_EXCEED_CHAR_VARCHAR_LIMIT] `{field.name}` is too long a {declared}"


def verdict(checks: list[tuple[Column, str]]) -> Column:
    """The text of the first check that fails, or else null."""
    failures = [F.when(~holds.eqNullSafe(True), F.lit(text)) for holds, text in checks]
    return call("coalesce", *failures, F.lit(None).cast("string"))


def enforce(rows: pa.RecordBatch, verdicts: pa.Array, schema: t.StructType) -> None:
    for field, array in zip(schema, rows.columns):
        _check_nulls(array, field.dataType, field.nullable, field.name)
    if verdicts.null_count < len(verdicts):
        row = rows.filter(verdicts.is_valid()).slice(0, 1).to_pylist()[0]
        raise DeltaInvariantViolationException(f"{verdicts.drop_null()[0]} for {row!r:.400}")


def _check_nulls(array: pa.Array, kind: t.DataType, nullable: bool, path: str) -> None:
    if array.null_count and not nullable:
        raise DeltaInvariantViolationException(
            f"[DELTA_NOT_NULL_CONSTRAINT_VIOLATED] `{path}` is NOT NULL, and a row has no value"
        )
    if isinstance(kind, t.StructType):
        for field, part in zip(kind, array.drop_null().flatten()):
            _check_nulls(part, field.dataType, field.nullable, f"{path}.{field.name}")
    elif isinstance(kind, t.ArrayType):
        _check_nulls(array.flatten(), kind.elementType, kind.containsNull, f"{path}.element")
    elif isinstance(kind, t.MapType):
        keys, values = list_parts(array.drop_null())[1].flatten()
        _check_nulls(keys, kind.keyType, False, f"{path}.key")
        _check_nulls(values, kind.valueType, kind.valueContainsNull, f"{path}.value")
