"""MERGE. One join finds the files to replace; then each kind of clause has a query of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from operator import or_
from typing import NamedTuple

from lineal.io.options import Options
from lineal.sql import functions as F
from lineal.sql.analyzer.scope import backticked
from lineal.sql.column import Column
from lineal.sql.connectors.delta.changing import rewrite
from lineal.sql.connectors.delta.commit import Change
from lineal.sql.connectors.delta.schemas import column, merged
from lineal.sql.connectors.delta.source import AUTO_MERGE
from lineal.sql.connectors.delta.target import (
    Assignments,
    Expression,
    Target,
    columns_of,
    expression,
    fields_of,
    is_volatile,
    with_file,
)
from lineal.sql.connectors.delta.writing import COPIED, INSERTED, OUTCOME, UPDATED
from lineal.sql.dataframe import DataFrame
from lineal.sql.errors import AnalysisException, PySparkTypeError, UnsupportedOperationException
from lineal.types.arrow import find_name
from lineal.types.datatypes import DataType, StructType

_ROW, _CHOICE = "__number of the row", "__clause for the row"
_DELETED = "deleted"
_RESULT = "num_affected_rows long, num_updated_rows long, num_deleted_rows long"


class When(Enum):
    MATCHED = "matched"
    NOT_MATCHED = "not matched"
    NOT_MATCHED_BY_SOURCE = "not matched by source"


class Clause(NamedTuple):
    when: When
    condition: Column | None
    outcome: str
    values: Assignments | None  # None for all of the source's


@dataclass(frozen=True)
class DeltaMergeBuilder:
    """A row goes by the first clause of its kind whose condition holds."""

    _target: Callable[[DataFrame], Target]
    _source: DataFrame
    _condition: Column
    _clauses: tuple[Clause, ...] = ()
    _evolves: bool = False

    def whenMatchedUpdate(
        self, condition: Expression | None = None, set: Assignments | None = None
    ) -> DeltaMergeBuilder:
        return self._with(When.MATCHED, condition, UPDATED, assignments(set, "set"))

    def whenMatchedUpdateAll(self, condition: Expression | None = None) -> DeltaMergeBuilder:
        return self._with(When.MATCHED, condition, UPDATED, None)

    def whenMatchedDelete(self, condition: Expression | None = None) -> DeltaMergeBuilder:
        return self._with(When.MATCHED, condition, _DELETED, {})

    def whenNotMatchedInsert(
        self, condition: Expression | None = None, values: Assignments | None = None
    ) -> DeltaMergeBuilder:
        return self._with(When.NOT_MATCHED, condition, INSERTED, assignments(values, "values"))

    def whenNotMatchedInsertAll(self, condition: Expression | None = None) -> DeltaMergeBuilder:
        return self._with(When.NOT_MATCHED, condition, INSERTED, None)

    def whenNotMatchedBySourceUpdate(
        self, condition: Expression | None = None, set: Assignments | None = None
    ) -> DeltaMergeBuilder:
        return self._with(When.NOT_MATCHED_BY_SOURCE, condition, UPDATED, assignments(set, "set"))

    def whenNotMatchedBySourceDelete(
        self, condition: Expression | None = None
    ) -> DeltaMergeBuilder:
        return self._with(When.NOT_MATCHED_BY_SOURCE, condition, _DELETED, {})

    def withSchemaEvolution(self) -> DeltaMergeBuilder:
        """Let the table gain the source's columns that a clause sets."""
        return replace(self, _evolves=True)

    def execute(self) -> DataFrame:
        """Do it as one commit. The result has one row, which counts the rows that changed."""
        if not self._clauses:
            raise AnalysisException("[DELTA_MERGE_MISSING_WHEN] A merge needs at least one clause")
        spark = self._source.sparkSession
        evolves = self._evolves or bool(Options({}, spark.conf.getAll).flag("", AUTO_MERGE))
        target = self._target(self._source)
        # Several queries read it, and all must see the same rows.
        source = self._source.localCheckpoint()
        metrics = _Merge(target, source, self._condition, self._clauses, evolves).run()
        counts = [metrics[f"numTargetRows{each}"] for each in ("Updated", "Deleted", "Inserted")]
        return spark.createDataFrame([(sum(counts), *counts)], f"{_RESULT}, num_inserted_rows long")

    def _with(
        self, when: When, condition: Expression | None, outcome: str, values: Assignments | None
    ) -> DeltaMergeBuilder:
        if any(each.when is when and each.condition is None for each in self._clauses):
            raise AnalysisException(
                f"[DELTA_NON_LAST_{when.name}_CLAUSE_OMIT_CONDITION] Only the last clause for "
                f"rows that are {when.value} may lack a condition"
            )
        test = None if condition is None else expression(condition, "A condition")
        return replace(self, _clauses=(*self._clauses, Clause(when, test, outcome, values)))


def assignments(given: Assignments | None, name: str) -> Assignments:
    if not isinstance(given, dict) or not all(isinstance(key, str) for key in given):
        raise PySparkTypeError(
            f"`{name}` must be a dict by the names of columns, not {given!r:.80}"
        )
    return dict(given)


class _Merge:
    def __init__(
        self,
        target: Target,
        source: DataFrame,
        condition: Column,
        clauses: Sequence[Clause],
        evolves: bool,
    ) -> None:
        self._target, self._source, self._on, self._evolves = target, source, condition, evolves
        self._clauses = {when: [x for x in clauses if x.when is when] for when in When}
        self._change = Change.of(target.snapshot, "MERGE")
        self._change.parameters["predicate"] = str(condition._syntax)
        if evolves:
            self._change.schema = merged(self._change.schema, self._gained(clauses))

    def _gained(self, clauses: Sequence[Clause]) -> StructType:
        old, given = self._change.schema.names, self._source.schema
        named = {self._target.path_of(key)[0].lower() for x in clauses for key in x.values or ()}
        takes_all = any(each.values is None for each in clauses)
        new = (each for each in given if find_name(each.name, old) is None)
        return StructType(each for each in new if takes_all or each.name.lower() in named)

    def run(self) -> dict[str, int]:
        target, source, change = self._target, self._source, self._change
        self._check_conditions()
        change.matched = self._matched_files()
        change.removed = self._changed_files(change.matched)
        change.concerns = lambda now, added: self._concerns(target.rows(added, now))
        if change.removed:
            target.check_rewritable()
        old, matched = target.rows(change.removed), target.rows(change.matched)
        # Without a clause for them, matched rows are only copied, and each just once.
        pairs = old.join(source, self._on, "inner" if self._clauses[When.MATCHED] else "semi")
        parts = [
            self._applied(When.MATCHED, pairs, columns_of(old)),
            self._applied(When.NOT_MATCHED_BY_SOURCE, self._unmatched(old), columns_of(old)),
        ]
        if self._clauses[When.NOT_MATCHED]:
            new = source.join(matched, self._on, "anti")
            parts.append(self._applied(When.NOT_MATCHED, new, {}))
        before = old.count()

        def measure(outcomes: Counter[str]) -> dict[str, int]:
            counts = {each.title(): outcomes[each] for each in (INSERTED, UPDATED, COPIED)}
            counts["Deleted"] = before - outcomes[UPDATED] - outcomes[COPIED]
            return {f"numTargetRows{name}": count for name, count in counts.items()}

        return rewrite(change, reduce(DataFrame.union, parts), measure)

    def _check_conditions(self) -> None:
        """Several queries test each, and if they disagreed a row would be lost or doubled."""
        rows = self._target.rows(())
        pairs = rows.join(self._source, self._on)
        seen = {
            When.MATCHED: pairs,
            When.NOT_MATCHED: self._source,
            When.NOT_MATCHED_BY_SOURCE: rows,
        }
        tested = [seen[when].where(_test(x)) for when in When for x in self._clauses[when]]
        if any(is_volatile(each._plan) for each in (pairs, *tested)):
            raise AnalysisException(
                "[DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED] The conditions of a merge "
                "must be deterministic. Compute the value in a column of the source"
            )

    def _unmatched(self, rows: DataFrame) -> DataFrame:
        return rows.join(self._source, self._on, "anti")

    def _matched_files(self) -> set[str]:
        target, clauses = self._target, self._clauses[When.MATCHED]
        matched = with_file(target.rows()).join(self._source, self._on, "semi")
        files = target.files_of(matched)
        # It makes no difference to these which of several rows of the source is the match.
        if all(each.outcome == _DELETED and each.condition is None for each in clauses):
            return files
        # A query of its own, since no filter can skip files from above the numbering.
        rows = target.rows(files).select("*", F.monotonically_increasing_id().alias(_ROW))
        matches = rows.join(self._source, self._on).groupBy(column(_ROW)).count()
        if not matches.where(column("count") > 1).isEmpty():
            raise UnsupportedOperationException(
                "[DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE] Several rows of the "
                "source match one row of the table. Keep one for each, as dropDuplicates does"
            )
        return files

    def _changed_files(self, matched: Collection[str]) -> set[str]:
        files = set(matched if self._clauses[When.MATCHED] else ())
        if self._clauses[When.NOT_MATCHED_BY_SOURCE]:
            rows = self._forsaken(with_file(self._target.rows()))
            files.update(self._target.files_of(rows))
        return files

    def _forsaken(self, rows: DataFrame) -> DataFrame:
        """Those that a clause changes because the source has no match for them."""
        tests = map(_test, self._clauses[When.NOT_MATCHED_BY_SOURCE])
        return self._unmatched(rows).where(reduce(or_, tests, F.lit(False)))

    def _concerns(self, rows: DataFrame) -> bool:
        matched = rows.join(self._source, self._on, "semi")
        return not (matched.isEmpty() and self._forsaken(rows).isEmpty())

    def _applied(self, when: When, rows: DataFrame, old: dict[str, Column]) -> DataFrame:
        """What is to be written for these rows, which have the columns that their clauses see."""
        clauses, schema = self._clauses[when], self._change.schema
        otherwise = Clause(when, None, COPIED if old else _DELETED, {})
        clauses = [*clauses, otherwise]
        tests = [F.when(_test(each), n) for n, each in enumerate(clauses)]
        rows = rows.select("*", F.coalesce(*tests).alias(_CHOICE))
        choice = columns_of(rows)[_CHOICE]
        results = {
            n: self._target.assigned(rows, schema, self._values(each), old, self._evolves)
            | {OUTCOME: F.lit(each.outcome)}
            for n, each in enumerate(clauses)
            if each.outcome != _DELETED
        }

        def chosen(name: str) -> Column:
            (first, values), *others = results.items()
            case = F.when(choice == first, values[name])
            return reduce(lambda c, x: c.when(choice == x[0], x[1][name]), others, case).alias(name)

        return rows.where(choice.isin(*results)).select(*map(chosen, [*schema.names, OUTCOME]))

    def _values(self, clause: Clause) -> Assignments:
        if clause.values is not None:
            return clause.values
        given, kinds = columns_of(self._source), self._source.schema
        values: dict[str, Column] = {}
        for field in self._change.schema:
            if (found := find_name(name := field.name, given)) is not None:
                if self._evolves and clause.when is When.MATCHED:
                    values.update(
                        _by_field([name], given[found], kinds[found].dataType, field.dataType)
                    )
                else:
                    values[backticked([name])] = given[found]
            elif not self._evolves:
                raise AnalysisException(
                    f"[DELTA_MERGE_UNRESOLVED_EXPRESSION] The source has no column `{name}`, "
                    f"only {list(given)}"
                )
        return values


def _by_field(
    path: list[str], value: Column, given: DataType, wanted: DataType
) -> Iterator[tuple[str, Column]]:
    """Assignments that leave alone the fields of a struct that the value lacks."""
    lacks = fields_of(wanted).keys() - fields_of(given).keys()
    if not (lacks and isinstance(given, StructType) and isinstance(wanted, StructType)):
        yield backticked(path), value
        return
    for each in given:
        name = find_name(each.name, wanted.names)
        kind = wanted[name].dataType if name else each.dataType
        yield from _by_field([*path, each.name], value.getField(each.name), each.dataType, kind)


def _test(clause: Clause) -> Column:
    return F.lit(True) if clause.condition is None else clause.condition
