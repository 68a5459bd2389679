"""The rows that a change is about: the files that they are in, and the queries that find them."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from lineal.sql import functions as F
from lineal.sql.column import Column
from lineal.sql.connectors.delta.commit import Change, is_on
from lineal.sql.connectors.delta.features import all_fields, refuse
from lineal.sql.connectors.delta.files import file_source
from lineal.sql.connectors.delta.log import Snapshot
from lineal.sql.connectors.delta.schemas import column, stored_as
from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import AnalysisException, PySparkTypeError
from lineal.sql.plans import syntax as s
from lineal.sql.plans.expressions import AGGREGATE, VOLATILE, WINDOW, Attribute, Subquery
from lineal.sql.plans.logical import Plan, Scan
from lineal.sql.sources.files import as_uri
from lineal.types.arrow import find_name
from lineal.types.datatypes import DataType, StructType

if TYPE_CHECKING:
    from lineal.sql.session import SparkSession

Expression = Column | str
Assignments = Mapping[str, Expression]
_FILE = "__file of the row"


def expression(given: Expression, what: str) -> Column:
    if not isinstance(given, Column | str):
        raise PySparkTypeError(f"{what} must be a Column or SQL text, not {given!r:.80}")
    return F.expr(given) if isinstance(given, str) else given


class Target:
    """With the `columns` of a DataFrame of the table, what was taken from that one applies."""

    def __init__(
        self,
        spark: SparkSession,
        snapshot: Snapshot,
        alias: str | None = None,
        columns: Sequence[Attribute] = (),
    ) -> None:
        self.spark, self.snapshot, self.alias, self._columns = spark, snapshot, alias, columns

    def rows(self, only: Collection[str] | None = None, at: Snapshot | None = None) -> DataFrame:
        """Those of some files, of this version or a later one."""
        scan = Scan.of(file_source(self.spark, at or self.snapshot, only))
        if [(x.name, x.type) for x in self._columns] == [(x.name, x.type) for x in scan.output]:
            scan = scan.but(attributes=self._columns)
        rows = DataFrame(self.spark._state, scan, None)
        return rows.alias(self.alias) if self.alias else rows

    def files_of(self, rows: DataFrame) -> set[str]:
        """The paths of the files that these rows, which are `with_file`, are in."""
        found = {uri for (uri,) in rows.select(column(_FILE)).distinct().collect()}
        return {path for path in self.snapshot.spellings if as_uri(path) in found}

    def claim(self, change: Change, condition: Column) -> None:
        """Have a change replace the files in which rows meet a condition."""
        found = self.rows().where(condition)
        if is_volatile(found._plan):  # asked first for the files, it would spare too many rows
            change.removed, change.concerns = set(self.snapshot.spellings), lambda now, added: True
        else:
            change.removed = self.files_of(with_file(found))
            change.concerns = lambda now, new: not self.rows(new, now).where(condition).isEmpty()
        if change.removed:
            self.check_rewritable()

    def check_rewritable(self) -> None:
        if is_on(self.snapshot, "delta.enableChangeDataFeed"):
            refuse("Changing some rows of a Delta table that has a change data feed")

    def assigned(
        self,
        rows: DataFrame,
        schema: StructType,
        given: Assignments,
        old: Mapping[str, Column],
        pads: bool = False,
    ) -> dict[str, Column]:
        """Each column's new value, over `rows`. One that is not given stays as in `old`.

        If it `pads`, a struct may lack some of the table's fields, and they become null.
        """
        values = {x.name: stored_as(x.dataType, old.get(x.name, F.lit(None))) for x in schema}
        seen: list[tuple[str, ...]] = []
        for key, text in given.items():
            path, kind = self._field(key, schema)
            if any(path[: len(each)] == each[: len(path)] for each in seen):
                raise AnalysisException(f"[DELTA_CONFLICT_SET_COLUMN] `{key}` is set twice")
            seen.append(path)
            value = expression(text, f"The value of {key}")
            computed = rows.select(value)
            # It would see only the rows of the files that happen to be written again.
            if any(each.traits & (AGGREGATE | WINDOW) for each in computed._plan.walk()):
                refuse(f"An aggregate or a window function in the value of `{key}`")
            _check_fields(key, computed.schema[0].dataType, kind, pads)
            whole = schema[path[0]].dataType
            values[path[0]] = _replaced(values[path[0]], whole, path[1:], stored_as(kind, value))
        return values

    def path_of(self, key: str) -> tuple[str, ...]:
        parts = s.name_parts(key)
        qualified = parts[1:] and parts[0].lower() == (self.alias or "").lower()
        return parts[1:] if qualified else parts

    def _field(self, key: str, schema: StructType) -> tuple[tuple[str, ...], DataType]:
        path: list[str] = []
        kind: DataType = schema
        for part in self.path_of(key):
            if not (isinstance(kind, StructType) and (name := find_name(part, kind.names))):
                raise AnalysisException(
                    f"[UNRESOLVED_COLUMN] `{key}` cannot be set: the table has {schema.names}"
                )
            path.append(name)
            kind = kind[name].dataType
        return tuple(path), kind


def with_file(rows: DataFrame) -> DataFrame:
    return rows.select("*", F.input_file_name().alias(_FILE))


def columns_of(rows: DataFrame) -> dict[str, Column]:
    """By name, in a form that means these columns also after a join."""
    return {each.name: Column(s.Pinned(rows._plan, each)) for each in rows._plan.output}


def is_volatile(plan: Plan) -> bool:
    """Whether running it again could give other rows."""
    parts = (x for node in plan.walk() for each in node.expressions for x in each.walk())
    return any(
        x.traits & VOLATILE or (isinstance(x, Subquery) and is_volatile(x.plan)) for x in parts
    )


def _replaced(old: Column, kind: DataType, path: Sequence[str], value: Column) -> Column:
    """Unlike `withField`, it also gives a field to a struct that is null."""
    if not path:
        return value
    assert isinstance(kind, StructType)
    fields = {name: old.getField(name) for name in kind.names}
    fields[path[0]] = _replaced(fields[path[0]], kind[path[0]].dataType, path[1:], value)
    return stored_as(kind, F.struct(*(each.alias(name) for name, each in fields.items())))


def fields_of(kind: DataType) -> dict[tuple[str, ...], DataType]:
    """At any depth, by their names in lower case."""
    return {tuple(map(str.lower, path)): field.dataType for path, field in all_fields(kind)}


def _check_fields(key: str, given: DataType, wanted: DataType, pads: bool) -> None:
    """A cast by name would drop a field that the table lacks, and clear one that the value does."""
    known, found = fields_of(wanted), fields_of(given)
    if not (known and found):
        return
    fault = "[DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION]"
    for path in (each for each in found if each not in known):
        raise AnalysisException(f"{fault} `{key}` has no field {'.'.join(path)}")
    parents = {path[:-1] for path in found}  # a bare NULL stands for all that is in it
    for path in (x for x in known if not pads and x not in found and x[:-1] in parents):
        raise AnalysisException(f"{fault} The value of `{key}` lacks the field {'.'.join(path)}")
