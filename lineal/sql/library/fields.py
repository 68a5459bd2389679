"""Structs with a field added, replaced or dropped."""

from collections.abc import Sequence

from lineal.sql.library.access import field_named
from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import field_of, named_struct
from lineal.sql.plans import logic
from lineal.sql.plans import types as k
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.syntax import name_parts
from lineal.types import datatypes as t


def _path(name: Literal) -> Sequence[str]:
    return name_parts(name.value) if name.value else ("",)


def _updated(site: Site, struct: Expr, path: Sequence[str], value: Expr | None) -> Expr:
    """The struct with a value for each field at the path, or without those fields."""
    kind, (name, *rest) = struct.type, path
    if not isinstance(kind, t.StructType):
        raise site.mismatch(f"{k.type_sql(kind)} is no struct, so it has no field `{name}`")

    def rebuilt(row: Expr) -> Expr:
        new = _updated(site, field_named(site, row, name), rest, value) if rest else value
        named = [site.settings.same_name(each, name) for each in kind.names]
        fields = [
            (name, new) if named[n] else (each.name, _field(site, row, n, each))
            for n, each in enumerate(kind)
        ] + [(name, new)] * (not any(named))
        kept = [(each, x) for each, x in fields if x is not None]
        if not kept:
            raise site.mismatch("a struct must keep a field", "CANNOT_DROP_ALL_FIELDS")
        made = named_struct(kept)
        if not row.nullable:
            return made
        return logic.case([(logic.is_not_null(row), made)], Literal(None, made.type))

    return site.let(struct, rebuilt)


def _field(site: Site, row: Expr, position: int, field: t.StructField) -> Expr:
    """A field of a struct that is known to be there."""
    value = field_of(row, position)
    if value.nullable == field.nullable:
        return value
    return site.native("{0}", value.type, value, nullable=field.nullable, text="{0}")


def _label(struct: str, path: Sequence[str], change: str) -> str:
    if len(path) > 1:
        change = f"WithField({_label(f'{struct}.{path[0]}', path[1:], change)})"
    if struct.startswith("update_fields(") and struct.endswith(")"):  # Spark lists them together
        return f"{struct[:-1]}, {change})"
    return f"update_fields({struct}, {change})"


@function("#with_field", "col: any, fieldName: const string, value: any")
def _with_field(site: Site, col: Expr, name: Literal, value: Expr) -> Expr:
    site.label = _label(site.labels[0], _path(name), f"WithField({site.labels[2]})")
    return _updated(site, col, _path(name), value)


@function("#drop_fields", "col: any, fieldName: const string, *fieldNames: const string")
def _drop_fields(site: Site, col: Expr, *names: Literal) -> Expr:
    site.label = site.labels[0]
    for name in names:
        site.label = _label(site.label, _path(name), "dropfield()")
        col = _updated(site, col, _path(name), None)
    return col
