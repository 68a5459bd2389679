"""Fits a query's columns to a table's, by Spark's ANSI rules of store assignment."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.library.site import Site
from lineal.sql.plans import parsed
from lineal.sql.plans import syntax as s
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr
from lineal.sql.rewrites.conforming import conform, is_storable
from lineal.sql.rewrites.spelling import bound, constant, named, pinned
from lineal.sql.settings import Settings
from lineal.sql.tables.definition import Definition
from lineal.types import datatypes as t

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

_POLICY = "spark.sql.storeAssignmentPolicy"


def assigned(
    frame: DataFrame,
    table: Definition,
    targets: Sequence[str],
    fixed: Mapping[str, s.Syntax],
    fields_by_name: bool = False,
) -> DataFrame:
    """Rows for a table: the frame's columns go to `targets`, and one without a value is null."""
    if (policy := str(frame.sparkSession.conf.get(_POLICY, "ANSI"))).upper() != "ANSI":
        raise UnsupportedOperationException(f"{_POLICY}={policy} is not supported")
    if len(given := pinned(frame._node)) != len(targets):
        reason = "TOO_MANY" if len(given) > len(targets) else "NOT_ENOUGH"
        raise AnalysisException(
            f"[INSERT_COLUMN_ARITY_MISMATCH.{reason}_DATA_COLUMNS] {table.label} takes the "
            f"columns {list(targets)}, and the rows have {frame.columns}"
        )
    values, items = dict(zip(targets, given)), []
    for field in table.schema:
        if field.name in fixed:
            value = bound("store", partial(_cast, field.dataType), fixed[field.name])
        else:
            store = partial(_stored, field, fields_by_name)
            value = bound("store", store, values.get(field.name, constant(None)))
        items.append(named(value, field.name))
    return frame._next(parsed.Project(frame._node, items))


def _cast(kind: t.DataType, site: Site, value: Expr) -> Expr:
    return site.cast(value, kind, "ansi")


def _stored(field: t.StructField, by_name: bool, site: Site, value: Expr) -> Expr:
    _check(value.type, field.dataType, field.name, site.settings if by_name else None)
    return (conform if by_name else _cast)(field.dataType, site, value)


def _check(given: t.DataType, wanted: t.DataType, path: str, by_name: Settings | None) -> None:
    if isinstance(given, t.StructType) and isinstance(wanted, t.StructType):
        if len(given) > len(wanted):
            raise _unfit("EXTRA_STRUCT_FIELDS", path, given, wanted)
        if len(given) < len(wanted):
            raise _unfit("STRUCT_MISSING_FIELDS", path, given, wanted)
        for field, other in zip(wanted, given):
            found = (
                [x for x in given if by_name.same_name(x.name, field.name)] if by_name else [other]
            )
            if not found:
                raise _unfit("CANNOT_FIND_DATA", path, given, wanted)
            _check(found[0].dataType, field.dataType, f"{path}.{field.name}", by_name)
    elif isinstance(given, t.ArrayType) and isinstance(wanted, t.ArrayType):
        _check(given.elementType, wanted.elementType, f"{path}.element", by_name)
    elif isinstance(given, t.MapType) and isinstance(wanted, t.MapType):
        _check(given.keyType, wanted.keyType, f"{path}.key", by_name)
        _check(given.valueType, wanted.valueType, f"{path}.value", by_name)
    elif not is_storable(given, wanted):
        raise _unfit("CANNOT_SAFELY_CAST", path, given, wanted)


def _unfit(reason: str, path: str, given: t.DataType, wanted: t.DataType) -> AnalysisException:
    return AnalysisException(
        f"[INCOMPATIBLE_DATA_FOR_TABLE.{reason}] The table's `{path}` is {k.type_sql(wanted)}, "
        f"and cannot take {k.type_sql(given)} without a cast"
    )
