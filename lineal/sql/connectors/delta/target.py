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
from lineal.sql.plans.expressions import Attribute
from lineal.sql.plans.logical import Scan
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
        change.removed = self.files_of(with_file(self.rows().where(condition)))
        change.concerns = lambda now, added: not self.rows(added, now).where(condition).isEmpty()
        if change.removed:
            self.check_rewritable()

    def check_rewritable(self) -> None:
        if is_on(self.snapshot, "delta.enableChangeDataFeed"):
            refuse("Changing some rows of a Delta table that has a change data feed")

    def assigned(
        self, rows: DataFrame, schema: StructType, given: Assignments, old: Mapping[str, Column]
    ) -> dict[str, Column]:
        """Each column's new value, over `rows`. One that is not given stays as in `old`."""
        values = {x.name: stored_as(x.dataType, old.get(x.name, F.lit(None))) for x in schema}
        seen: list[tuple[str, ...]] = []
        for key, text in given.items():
            path, kind = self._field(key, schema)
            if any(path[: len(each)] == each[: len(path)] for each in seen):
                raise AnalysisException(f"[DELTA_CONFLICT_SET_COLUMN] `{key}` is set twice")
            seen.append(path)
            value = expression(text, f"The value of {key}")
            _check_fields(key, rows.select(value).schema[0].dataType, kind)
            value, inner = stored_as(kind, value), ".".join(f"`{each}`" for each in path[1:])
            values[path[0]] = values[path[0]].withField(inner, value) if inner else value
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


def _check_fields(key: str, given: DataType, wanted: DataType) -> None:
    """A cast by name would drop a field that the table's struct lacks."""
    known = {tuple(map(str.lower, path)) for path, _ in all_fields(wanted)}
    for path, _ in all_fields(given):
        if known and tuple(map(str.lower, path)) not in known:
            raise AnalysisException(
                f"[DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION] `{key}` has no field {'.'.join(path)}"
            )
