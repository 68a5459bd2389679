"""Making structs and arrays, and taking containers apart, once the types are settled."""

from collections.abc import Sequence

from lineal.sql.plans.expressions import Call, Expr, Operation
from lineal.sql.plans.logic import name_of, slots
from lineal.sql.plans.types import FLOATING, NULL
from lineal.types import datatypes as t


def struct_of(values: Sequence[Expr], kind: t.StructType) -> Expr:
    code = f"struct_pack({', '.join([f'f{n} := {{{n}}}' for n in range(len(values))])})"
    return Call(Operation("struct", code), values, kind, False)


def named_struct(fields: Sequence[tuple[str, Expr]]) -> Expr:
    kind = t.StructType(t.StructField(name, each.type, each.nullable) for name, each in fields)
    return struct_of([each for _, each in fields], kind)


def field_of(struct: Expr, position: int) -> Expr:
    assert isinstance(struct.type, t.StructType)
    field = struct.type.fields[position]
    if name_of(struct) == "struct" and struct.children[position].type == field.dataType:
        return struct.children[position]
    text = "{0}." + field.name.replace("{", "{{").replace("}", "}}")
    operation = Operation("field", f"struct_extract({{0}}, 'f{position}')", text, strict=True)
    return Call(operation, (struct,), field.dataType, struct.nullable or field.nullable)


def array_of(items: Sequence[Expr]) -> Expr:
    """The items have one type."""
    kind = t.ArrayType(items[0].type if items else NULL, any(each.nullable for each in items))
    return Call(Operation("array", f"[{slots(len(items))}]"), items, kind, False)


def map_entries(value: Expr) -> Expr:
    kind = value.type
    assert isinstance(kind, t.MapType)
    pair = t.StructType().add("key", kind.keyType, False)
    pair.add("value", kind.valueType, kind.valueContainsNull)
    code = "list_transform(map_entries({0}), lambda e: struct_pack(f0 := e.key, f1 := e.value))"
    return Call(Operation("map_entries", code), (value,), t.ArrayType(pair, False), value.nullable)


def array_type(value: Expr) -> t.ArrayType:
    assert isinstance(value.type, t.ArrayType)
    return value.type


def map_type(value: Expr) -> t.MapType:
    assert isinstance(value.type, t.MapType)
    return value.type


def without_negative_zeros(array: Expr) -> Expr:
    """The items as they are kept in a set, or as the keys of a map."""
    if not isinstance(array_type(array).elementType, FLOATING):
        return array
    code = "list_transform({0}, lambda x: CASE WHEN x = 0 THEN 0 ELSE x END)"
    return Call(Operation("normalize", code, "{0}"), (array,), array.type, array.nullable)


def as_nullable(kind: t.DataType) -> t.DataType:
    """The type in which any part may be null."""
    if isinstance(kind, t.ArrayType):
        return t.ArrayType(as_nullable(kind.elementType))
    if isinstance(kind, t.MapType):
        return t.MapType(as_nullable(kind.keyType), as_nullable(kind.valueType))
    if isinstance(kind, t.StructType):
        return t.StructType.of([(each.name, as_nullable(each.dataType)) for each in kind])
    return kind
