"""The type of Python records, found a column at a time."""

import dataclasses
import datetime as dt
import numbers
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from functools import reduce
from itertools import chain
from operator import itemgetter
from typing import Any

from lineal.types import datatypes as t
from lineal.types.merging import NULL, STRING, TypeConflict, merge, merge_structs, widen
from lineal.types.row import Row

NONE = type(None)
# In order, since a bool is an int and a datetime is a date.
_ATOMS: list[tuple[Any, t.DataType]] = [
    (NONE, NULL),
    (bool, t.BooleanType()),
    (str, STRING),
    (numbers.Integral, t.LongType()),
    (Decimal, t.DecimalType(38, 18)),
    (numbers.Real, t.DoubleType()),
    (bytes | bytearray, t.BinaryType()),
    (dt.datetime, t.TimestampType()),
    (dt.date, t.DateType()),
    (dt.time, t.TimeType()),
    (dt.timedelta, t.DayTimeIntervalType()),
]


def infer_schema(records: Sequence[Any]) -> t.StructType:
    """The type of rows, dicts, tuples or dataclasses. What has no value yet is `NullType`."""
    return Inference().schema(records)


def merge_schemas(schemas: Sequence[t.StructType]) -> t.StructType:
    return reduce(lambda a, b: merge_structs(a, b, widen), schemas, t.StructType())


class Inference:
    """The rules for saving an RDD. Those of DataFrames differ in the methods at the end."""

    def schema(self, records: Sequence[Any], depth: int = 0) -> t.StructType:
        types = []
        for name, values in self._columns(records):
            try:
                types.append((name, self.type_of(values, depth + 1)))
            except TypeConflict as conflict:
                raise type(conflict)(f"in {name!r}, {conflict}") from None
        return t.StructType.of(types)

    def type_of(self, values: list[Any], depth: int) -> t.DataType:
        if depth > t.MAX_NESTING:
            raise ValueError(f"a record is nested more than {t.MAX_NESTING} deep")
        result: t.DataType = NULL
        for cls in dict.fromkeys(map(type, values)):
            kind = atom_type(cls) or self.container([v for v in values if type(v) is cls], depth)
            result = merge(result, kind, self.resolve)
        return result

    def _columns(self, records: Sequence[Any]) -> list[tuple[str, list[Any]]]:
        classes = set(map(type, records))
        if len(classes) == 1 and isinstance(records[0], tuple | list):
            names = self.column_names(records[0])
            if set(map(len, records)) == {len(names)}:
                return list(zip(names, columns_of(records, classes, len(names))))
        mappings = list(map(self.fields_of, records))
        found = dict.fromkeys(chain.from_iterable(mappings))
        return [(name, [each.get(name) for each in mappings]) for name in found]

    def column_names(self, first: Sequence[Any]) -> Sequence[str]:
        """Of tuples that are all of one class."""
        return list(self.fields_of(first))

    def fields_of(self, record: Any) -> Mapping[str, Any]:
        return as_mapping(record)

    def resolve(self, a: t.DataType, b: t.DataType) -> t.DataType:
        return widen(a, b)

    def container(self, values: list[Any], depth: int) -> t.DataType:
        """The type of values of one class that is no atom's."""
        if isinstance(values[0], list):
            return t.ArrayType(self.type_of(list(chain.from_iterable(values)), depth + 1))
        if not isinstance(values[0], Mapping):
            return self.schema(values, depth)
        keys = self.type_of(list(chain.from_iterable(values)), depth + 1)
        items = [item for each in values for item in each.values()]
        return self.dict_type(values, keys, items, depth)

    def dict_type(
        self, values: list[Any], keys: t.DataType, items: list[Any], depth: int
    ) -> t.DataType:
        """A map, as in PySpark, unless the items can only be the fields of a struct."""
        if keys == STRING and any(isinstance(item, Mapping) for item in items):
            return self.schema(values, depth)
        try:
            return t.MapType(keys, self.type_of(items, depth + 1))
        except TypeConflict:
            if keys != STRING:
                raise
            return self.schema(values, depth)


def atom_type(cls: type) -> t.DataType | None:
    return next((kind for base, kind in _ATOMS if issubclass(cls, base)), None)


def names_of(cls: type) -> tuple[str, ...] | None:
    return cls.__names__ if issubclass(cls, Row) else getattr(cls, "_fields", None)


def columns_of(records: Sequence[Any], classes: Collection[type], count: int) -> list[list[Any]]:
    """The columns of tuples or lists that all have `count` items."""
    if any(issubclass(each, Row) for each in classes):  # whose `__getitem__` is slow
        cells = list(chain.from_iterable(records))
        return [cells[place::count] for place in range(count)]
    return [list(map(itemgetter(place), records)) for place in range(count)]


def as_mapping(record: Any) -> Mapping[str, Any]:
    if isinstance(record, dict | Mapping):
        return record
    if isinstance(record, tuple | list):
        names = names_of(type(record)) or [f"_{n + 1}" for n in range(len(record))]
        if len(set(names)) < len(record):
            raise TypeConflict(f"{record!r:.80} has two fields of one name; pass `schema`")
        return dict(zip(names, record))
    if dataclasses.is_dataclass(record):
        return {each.name: getattr(record, each.name) for each in dataclasses.fields(record)}
    raise TypeConflict(f"{record!r:.80} is not a Row, tuple, dict or dataclass")
