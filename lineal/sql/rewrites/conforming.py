"""Makes a value fit a type, with the fields of structs matched by name."""

from __future__ import annotations

from functools import partial

from lineal.sql.errors import AnalysisException
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, named_struct
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.settings import Settings
from lineal.types import datatypes as t


def place_of(kind: t.StructType, name: str, settings: Settings) -> int | None:
    found = [at for at, each in enumerate(kind.names) if settings.same_name(each, name)]
    if found[1:]:
        raise AnalysisException(f"[COLUMN_ALREADY_EXISTS] Several columns are called `{name}`")
    return found[0] if found else None


def is_storable(given: t.DataType, wanted: t.DataType) -> bool:
    if given in (wanted, k.NULL) or (wanted == k.STRING and isinstance(given, t.AtomicType)):
        return True
    families = t.NumericType, k.DATETIMES, t.DayTimeIntervalType, t.YearMonthIntervalType
    return any(isinstance(given, each) and isinstance(wanted, each) for each in families)


def conform(kind: t.DataType, site: Site, value: Expr) -> Expr:
    given = value.type
    if given == kind:
        return value
    if isinstance(given, t.StructType) and isinstance(kind, t.StructType):
        fields = []
        for each in kind:
            at = place_of(given, each.name, site.settings)
            old = Literal(None, k.NULL) if at is None else field_of(value, at)
            fields.append((each.name, conform(each.dataType, site, old)))
        made = named_struct(fields)
        if not value.nullable:
            return made
        return logic.case([(logic.is_not_null(value), made)], Literal(None, made.type))
    if isinstance(given, t.ArrayType) and isinstance(kind, t.ArrayType):
        return site.each(value, partial(conform, kind.elementType, site))
    if isinstance(given, t.MapType) and isinstance(kind, t.MapType):
        keys = site.native("map_keys({0})", t.ArrayType(given.keyType, False), value)
        items = t.ArrayType(given.valueType, given.valueContainsNull)
        sides = zip(
            (kind.keyType, kind.valueType), (keys, site.native("map_values({0})", items, value))
        )
        return site.apply("map_from_arrays", *(conform(t.ArrayType(x), site, y) for x, y in sides))
    return site.cast(value, kind, "ansi")
