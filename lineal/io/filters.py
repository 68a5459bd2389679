"""Conditions on columns, which choose rows and rule out directories and row groups.

Comparisons are SQL's: a null passes none of them, and NaN equals itself and exceeds all else.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from lineal.types import datatypes as t
from lineal.types.arrow import find_name, to_arrow
from lineal.types.from_python import to_array
from lineal.types.merging import DOUBLE, NULL, TypeConflict
from lineal.types.parsing import TextParser

_COMPARE = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}
_SETS = {"=": "in", "==": "in", "!=": "not in", "in": "in", "not in": "not in"}
_USAGE = 'filter is a list of conditions like [("year", ">=", 2020), ("city", "in", ["Oslo"])]'


class Bounds(NamedTuple):
    """What a file's statistics say of a column."""

    # The least and the greatest value that is not NaN, if they are known.
    extremes: pa.Array | None
    may_have_nulls: bool
    may_have_values: bool


class Condition(NamedTuple):
    column: str
    # One of <, <=, >, >=, in, not in, is null, is not null.
    operator: str
    values: pa.Array

    def mask(self, array: pa.Array) -> pa.Array:
        if self.operator.endswith("null"):
            return array.is_null() if self.operator == "is null" else array.is_valid()
        if array.null_count == len(array):
            return pa.repeat(False, len(array))
        array, floating = array.cast(self.values.type), pa.types.is_floating(array.type)
        if self.operator.endswith("in"):
            # Adding zero turns -0.0 into 0.0, which a set would tell apart.
            found = pc.is_in(pc.add(array, 0.0) if floating else array, self.values)
            return found if self.operator == "in" else pc.and_(pc.invert(found), array.is_valid())
        passed = _COMPARE[self.operator](array, self.values[0])
        if floating and self.operator[0] == ">":
            passed = pc.or_(passed, pc.is_nan(array))
        return passed.fill_null(False)

    def may_pass(self, bounds: Bounds) -> bool:
        if self.operator == "is null":
            return bounds.may_have_nulls
        if not bounds.may_have_values or bounds.extremes is None or self.operator == "is not null":
            return bounds.may_have_values
        floating = pa.types.is_floating(self.values.type)
        if self.operator == "in":
            least, most = bounds.extremes.cast(self.values.type)
            within = pc.and_(pc.greater_equal(self.values, least), pc.less_equal(self.values, most))
            return bool(pc.any(pc.or_(within, self.values.is_null(nan_is_null=True))).as_py())
        if self.operator == "not in" or (floating and self.operator[0] == ">"):
            return True
        return bool(pc.any(self.mask(bounds.extremes)).as_py())


class Filter(NamedTuple):
    """Passes the rows that meet all conditions of any one alternative."""

    alternatives: Sequence[Sequence[Condition]] = ((),)

    @classmethod
    def parse(cls, given: Any, schema: t.StructType, parser: TextParser) -> "Filter":
        """From `(column, operator, value)` triples in a list, or in a list of alternative lists."""
        if not given:
            return cls()
        if not isinstance(given, list | tuple):
            raise TypeError(f"{_USAGE}, not {given!r}")
        if isinstance(given[0], str):
            given = [given]
        if given[0] and isinstance(given[0][0], str):
            given = [given]
        return cls([[_bind(triple, schema, parser) for triple in each] for each in given])

    @property
    def columns(self) -> set[str]:
        return {condition.column for each in self.alternatives for condition in each}

    def only(self, columns: Collection[str]) -> "Filter":
        """A filter on these columns alone that passes at least what this one does."""
        return Filter([[c for c in each if c.column in columns] for each in self.alternatives])

    def mask(self, columns: Mapping[str, pa.Array]) -> pa.Array | None:
        """Which rows pass, or `None` if all do."""
        if not all(self.alternatives):
            return None
        masks = ([c.mask(columns[c.column]) for c in each] for each in self.alternatives)
        return reduce(pc.or_, (reduce(pc.and_, each) for each in masks))

    def may_pass(self, bounds: Callable[[str], Bounds | None]) -> bool:
        return any(
            all((known := bounds(c.column)) is None or c.may_pass(known) for c in each)
            for each in self.alternatives
        )


def resolve_column(name: str, schema: t.StructType) -> str:
    if (found := find_name(name, schema.names)) is None:
        raise ValueError(f"there is no column {name!r}, only {schema.names}")
    return found


def _bind(triple: Any, schema: t.StructType, parser: TextParser) -> Condition:
    if not isinstance(triple, list | tuple) or len(triple) != 3:
        raise TypeError(f"{_USAGE}; {triple!r} is not one")
    name, operator, value = resolve_column(triple[0], schema), str(triple[1]).lower(), triple[2]
    if value is None and operator in ("=", "==", "!="):
        return Condition(name, "is not null" if operator == "!=" else "is null", pa.nulls(0))
    if operator not in _SETS and operator not in _COMPARE:
        raise ValueError(f"unknown operator {operator!r}; use {', '.join([*_SETS, *_COMPARE])}")
    many = operator.endswith("in")
    if many and (isinstance(value, str | bytes) or not isinstance(value, Collection)):
        raise TypeError(f"{operator!r} needs a list of values, not {value!r}")
    try:
        values = list(value) if many else [value]
        operator, kind = _SETS.get(operator, operator), schema[name].dataType
        return Condition(name, *_literals(operator, values, kind, parser))
    except (TypeConflict, ValueError, ArithmeticError) as error:
        raise ValueError(f"cannot filter by {triple!r}: {error}") from None


def _literals(
    operator: str, values: list[Any], kind: t.DataType, parser: TextParser
) -> tuple[str, pa.Array]:
    if None in values:
        raise ValueError('test for null with ("column", "=", None)')
    if isinstance(kind, t.ArrayType | t.MapType | t.StructType):
        raise ValueError(f"a {kind.typeName()} can only be tested for null")
    if kind == NULL:
        return "in", pa.nulls(0)
    if isinstance(kind, t.FloatType | t.DoubleType):
        numbers = [float(value) + 0.0 for value in values]
        if operator in _COMPARE and math.isnan(numbers[0]):
            return _against_nan(operator)
        return operator, to_array(numbers, DOUBLE)
    if isinstance(kind, t.NumericType):
        return _exact(operator, values, kind)
    if isinstance(kind, t.StringType) or not all(isinstance(value, str) for value in values):
        return operator, to_array(values, kind)
    parsed, bad = parser.column(pa.array(values, pa.string()), kind)
    if bad or parsed.null_count:
        raise ValueError(f"that is no {kind.simpleString()}")
    return operator, parsed


def _against_nan(operator: str) -> tuple[str, pa.Array]:
    values = [math.nan] if operator in ("<", ">=") else []
    return "not in" if operator[0] == "<" else "in", pa.array(values, pa.float64())


def _exact(operator: str, values: list[Any], kind: t.DataType) -> tuple[str, pa.Array]:
    """Compare integers and decimals without rounding: `n < 2.5` becomes `n <= 2`."""
    scale = kind.scale if isinstance(kind, t.DecimalType) else 0
    units = [Fraction(str(value)) * 10**scale for value in values]
    if operator not in _COMPARE:
        units = [each for each in units if each.denominator == 1]
    elif units[0].denominator != 1:
        operator = "<=" if operator[0] == "<" else ">"
    floors = [math.floor(each) for each in units]
    if isinstance(kind, t.IntegralType):
        return operator, to_array(floors, t.LongType())
    decimals = [Decimal(f"{each}e-{scale}") for each in floors]
    return operator, pa.array(decimals, to_arrow(t.DecimalType(t.MAX_PRECISION, scale)))
