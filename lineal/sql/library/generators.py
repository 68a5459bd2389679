"""Functions that make rows. The `_outer` ones make a row of nulls where there would be none."""

from lineal.sql.library.registry import function
from lineal.sql.library.site import Site
from lineal.sql.library.structures import array_of, field_of, map_entries, named_struct
from lineal.sql.plans.expressions import Expr, Literal
from lineal.sql.plans.types import NULL, same_shape, type_sql
from lineal.types import datatypes as t


def _fields(item: Expr) -> list[tuple[str, Expr]]:
    assert isinstance(item.type, t.StructType)
    return [(name, field_of(item, n)) for n, name in enumerate(item.type.names)]


@function("explode explode_outer posexplode posexplode_outer", "col: any")
def _explode(site: Site, col: Expr) -> Expr:
    """A row for each item of an array or entry of a map; for `posexplode`, with its position."""
    if not isinstance(col.type, t.ArrayType | t.MapType):
        raise site.mismatch(f"it needs an array or a map, not {type_sql(col.type)}")
    is_map = isinstance(col.type, t.MapType)

    def columns(item: Expr, position: Expr) -> list[tuple[str, Expr]]:
        first = [("pos", position)] if site.name.startswith("pos") else []
        return first + (_fields(item) if is_map else [("col", item)])

    return site.generator(map_entries(col) if is_map else col, columns)


@function("inline inline_outer", "col: array")
def _inline(site: Site, col: Expr) -> Expr:
    """A row for each struct of an array, and a column for each field."""
    if not (isinstance(col.type, t.ArrayType) and isinstance(col.type.elementType, t.StructType)):
        raise site.mismatch("it needs an array of structs")
    return site.generator(col, lambda item, _: _fields(item))


@function("stack", "n: const int, *cols: any")
def _stack(site: Site, n: Literal, *cols: Expr) -> Expr:
    """The values, dealt row by row into `n` rows."""
    if (n.value or 0) < 1 or not cols:
        raise site.mismatch("it needs a positive number of rows, and values", "VALUE_OUT_OF_RANGE")
    width = -(-len(cols) // n.value)
    padded = [*cols, *[Literal(None, NULL)] * (width * n.value - len(cols))]
    for at in range(width):
        first, *others = [each.type for each in padded[at::width] if each.type != NULL] or [NULL]
        if not all(same_shape(first, each) for each in others):
            raise site.mismatch(f"column {at} has several types", "STACK_COLUMN_DIFF_TYPES")
    columns = [site.common(*padded[at::width], Literal(None, NULL)) for at in range(width)]
    rows = [named_struct([(f"col{at}", x) for at, x in enumerate(row)]) for row in zip(*columns)]
    return _inline(site, array_of(site.common(*rows)[:-1]))
