"""The methods of `DataFrame` that match columns and fields by name, at every level."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lineal.sql.column import as_type
from lineal.sql.errors import AnalysisException, PySparkTypeError
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.rewrites.conforming import conform, is_storable, place_of
from lineal.sql.rewrites.spelling import bound, constant, pinned
from lineal.sql.settings import Settings
from lineal.types import datatypes as t

if TYPE_CHECKING:
    from lineal.sql.dataframe.core import DataFrame


def to(self: DataFrame, schema: t.StructType) -> DataFrame:
    """With the columns and fields of a schema, in its order and of its types."""
    if not isinstance(schema, t.StructType) or not isinstance(
        wanted := as_type(schema), t.StructType
    ):
        raise PySparkTypeError(f"[NOT_EXPECTED_TYPE] A StructType is needed, not {schema!r}")
    _check_fit(self.schema, wanted, "", self._state.settings)
    return self._next(_conformed(self, wanted))


def unionByName(self: DataFrame, other: DataFrame, allowMissingColumns: bool = False) -> DataFrame:
    """As `union`, with columns and fields matched by name. If allowed, a missing one is null."""
    self._other(other)
    settings = self._state.settings
    if not allowMissingColumns and len(self.columns) != len(other.columns):
        _check_names(self.schema, other.schema, settings)
        return self.union(other)  # which says how they differ
    shapes = _shapes(self.schema, other.schema, allowMissingColumns, settings)
    left, right = map(_conformed, (self, other), shapes)
    return self._next(parsed.SetOperation(left, right, "union", distinct=False))


def _check_names(wanted: t.StructType, given: t.StructType, settings: Settings) -> None:
    for name in wanted.names:
        if place_of(given, name, settings) is None:
            raise AnalysisException(
                f"[UNRESOLVED_COLUMN_AMONG_FIELD_NAMES] There is no `{name}` among {given.names}. "
                "allowMissingColumns=True fills it with nulls"
            )


def _shapes(
    a: t.DataType, b: t.DataType, fill: bool, settings: Settings
) -> tuple[t.DataType, t.DataType]:
    """Each type with the fields of both, those of the first first, and its own leaves."""
    if isinstance(a, t.ArrayType) and isinstance(b, t.ArrayType):
        first, second = _shapes(a.elementType, b.elementType, fill, settings)
        return replace(a, elementType=first), replace(b, elementType=second)
    if not (isinstance(a, t.StructType) and isinstance(b, t.StructType)):
        return a, b
    if not fill:
        _check_names(a, b, settings)
        _check_names(b, a, settings)
    left, right = t.StructType(), t.StructType()
    for field in [*a, *(each for each in b if place_of(a, each.name, settings) is None)]:
        places = [place_of(side, field.name, settings) for side in (a, b)]
        types = [field.dataType if at is None else x[at].dataType for x, at in zip((a, b), places)]
        first, second = _shapes(types[0], types[1], fill, settings)
        left.add(field.name, first)
        right.add(field.name, second)
    return left, right


def _check_fit(given: t.DataType, wanted: t.DataType, path: str, settings: Settings) -> None:
    """Only what could be stored in a table's column of the wanted type is converted."""
    parts: Sequence[tuple[t.DataType, t.DataType, bool, str]] = ()
    if isinstance(given, t.StructType) and isinstance(wanted, t.StructType):
        parts = []
        for field in wanted:
            name = f"{path}.{field.name}" if path else field.name
            if (at := place_of(given, field.name, settings)) is not None:
                loose = given[at].nullable and not field.nullable
                parts.append((given[at].dataType, field.dataType, loose, name))
            elif not field.nullable:
                raise AnalysisException(f"[UNRESOLVED_COLUMN] `{name}` is missing, and NOT NULL")
    elif isinstance(given, t.ArrayType) and isinstance(wanted, t.ArrayType):
        loose = given.containsNull and not wanted.containsNull
        parts = [(given.elementType, wanted.elementType, loose, path)]
    elif isinstance(given, t.MapType) and isinstance(wanted, t.MapType):
        loose = given.valueContainsNull and not wanted.valueContainsNull
        parts = [(given.keyType, wanted.keyType, False, path)]
        parts.append((given.valueType, wanted.valueType, loose, path))
    elif not is_storable(given, wanted):
        raise AnalysisException(
            f"[INVALID_COLUMN_OR_FIELD_DATA_TYPE] `{path}` is {k.type_sql(given)}, "
            f"and cannot be {k.type_sql(wanted)}"
        )
    for inner, target, loose, name in parts:
        if loose:
            raise AnalysisException(f"[NULLABLE_COLUMN_OR_FIELD] `{name}` may hold nulls")
        _check_fit(inner, target, name, settings)


def _conformed(frame: DataFrame, schema: t.DataType) -> parsed.Relation:
    assert isinstance(schema, t.StructType)
    columns, given, items = pinned(frame._node), frame.schema, list[s.Syntax]()
    for field in schema:
        if (at := place_of(given, field.name, frame._state.settings)) is None:
            items.append(
                s.Alias(s.Cast(constant(None), field.dataType), (field.name,), field.metadata)
            )
        elif (given[at].name, given[at].dataType, {}) == (
            field.name,
            field.dataType,
            field.metadata,
        ):
            items.append(columns[at])
        else:
            value = bound("conform", partial(conform, field.dataType), columns[at])
            items.append(s.Alias(value, (field.name,), given[at].metadata | field.metadata))
    return parsed.Project(frame._node, items)
