"""DELETE and UPDATE: each file that has a matching row is written again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lineal.sql import functions as F
from lineal.sql.column import Column
from lineal.sql.connectors.delta.commit import Change
from lineal.sql.connectors.delta.parts import NewFile
from lineal.sql.connectors.delta.target import Assignments, Target, columns_of
from lineal.sql.connectors.delta.writing import (
    COPIED,
    OUTCOME,
    UPDATED,
    DeltaWriter,
    fitted,
    judged,
)
from lineal.sql.providers.writing import run_write

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame


def delete(target: Target, condition: Column) -> None:
    change = _claimed(target, "DELETE", condition)
    rows = target.rows(change.removed)
    before, kept = rows.count(), rows.where(~condition.eqNullSafe(True))
    rewrite(
        change,
        fitted(kept, change.schema, COPIED),
        lambda rows: {"numDeletedRows": before - rows[COPIED], "numCopiedRows": rows[COPIED]},
    )


def update(target: Target, condition: Column, given: Assignments) -> None:
    change = _claimed(target, "UPDATE", condition)
    rows = target.rows(change.removed)
    old = columns_of(rows)
    new = target.assigned(rows, change.schema, given, old)
    # Decided once for a row, and a value is computed only where it is wanted.
    rows = rows.select("*", F.when(condition, UPDATED).otherwise(COPIED).alias(OUTCOME))
    outcome = columns_of(rows)[OUTCOME]
    values = [F.when(outcome == UPDATED, new[x]).otherwise(old[x]).alias(x) for x in old]
    rewrite(
        change,
        rows.select(*values, outcome),
        lambda outcomes: {"numUpdatedRows": outcomes[UPDATED], "numCopiedRows": outcomes[COPIED]},
    )


def _claimed(target: Target, operation: str, condition: Column) -> Change:
    change = Change.of(target.snapshot, operation)
    change.parameters["predicate"] = str(condition._syntax)
    target.claim(change, condition)
    return change


def rewrite(
    change: Change, rows: DataFrame, measure: Callable[[Counter[str]], dict[str, int]]
) -> dict[str, int]:
    """Write rows that are `fitted`, and commit unless nothing has changed. Gives the metrics."""
    metrics: dict[str, int] = {}

    def finish(files: Sequence[NewFile], outcomes: Counter[str]) -> dict[str, int] | None:
        counts = {"numAddedFiles": len(files), "numRemovedFiles": len(change.removed)}
        metrics.update(measure(outcomes) | counts)
        return metrics if files or change.removed else None

    writer = DeltaWriter(change, {}, rows.sparkSession.conf.getAll, finish)
    run_write(judged(rows, change), writer)
    rows._state.recache(change.place.path)
    return metrics
