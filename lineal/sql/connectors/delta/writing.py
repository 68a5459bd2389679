"""The job that writes a change's rows, and then commits it."""

from __future__ import annotations

import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from lineal.io.paths import join, scheme_of
from lineal.io.visibility import require_shared
from lineal.io.writing import Layout
from lineal.sql import functions as F
from lineal.sql.column import Column
from lineal.sql.connectors.delta import features
from lineal.sql.connectors.delta.commit import Change, commit
from lineal.sql.connectors.delta.constraints import checks_of, verdict
from lineal.sql.connectors.delta.parts import NewFile, PartWriter, Written
from lineal.sql.connectors.delta.schemas import column, stored_as
from lineal.sql.datasource import DataSourceArrowWriter
from lineal.sql.saving import check_layout, spark_errors
from lineal.types.arrow import find_name
from lineal.types.datatypes import StructType

if TYPE_CHECKING:
    from lineal.sql.dataframe import DataFrame

# The column that says why a row is written, and its values.
OUTCOME = "__outcome of the row"
INSERTED, UPDATED, COPIED = "inserted", "updated", "copied"
_USER_METADATA = "spark.databricks.delta.commitInfo.userMetadata"

# The last look at a change before its commit. It gives the metrics, or None to commit nothing.
Finish = Callable[[Sequence[NewFile], Counter[str]], Mapping[str, int] | None]


def fitted(rows: DataFrame, schema: StructType, outcome: str) -> DataFrame:
    """With the table's columns, which are null where the rows lack them, and then `OUTCOME`."""
    names = rows.columns
    found = [(each, find_name(each.name, names)) for each in schema]
    values = [
        stored_as(field.dataType, F.lit(None) if name is None else column(name)).alias(field.name)
        for field, name in found
    ]
    return rows.select(*values, F.lit(outcome).alias(OUTCOME))


def judged(rows: DataFrame, change: Change, *more: tuple[Column, str]) -> DataFrame:
    """Rows that are `fitted`, as the writer takes them."""
    checks = [*checks_of(change.schema, change.properties), *more]
    return rows.select("*", verdict(checks).alias("__verdict on the row"))


class DeltaWriter(DataSourceArrowWriter):
    def __init__(
        self, change: Change, options: Mapping[str, str], conf: Mapping[str, str], finish: Finish
    ) -> None:
        place = change.place
        features.check_types(change.schema, change.keys)
        with spark_errors():
            layout = Layout("parquet", change.keys, {**options, "timeZone": "UTC"}, conf)
        check_layout(layout, change.schema)
        change.check()
        change.notes["writeId"] = str(uuid.uuid4())
        if _USER_METADATA in conf:
            change.notes.setdefault("userMetadata", conf[_USER_METADATA])
        if not scheme_of(place.path):
            _check_shared(change)
        self._parts = PartWriter(place.stores, place.path, change.schema, layout)
        self._change, self._finish = change, finish

    def __getstate__(self) -> dict[str, Any]:
        return {"_parts": self._parts}  # the rest stays in the driver

    def write(self, iterator: Iterator[Any]) -> Written:
        return self._parts.write(iterator)

    def commit(self, messages: list[Written]) -> None:
        change, files = self._change, [file for each in messages for file in each.files]
        metrics = self._finish(files, sum((each.outcomes for each in messages), Counter[str]()))
        if metrics is not None:
            change.notes["operationMetrics"] = {key: str(n) for key, n in metrics.items()}
            commit(change, files)

    def abort(self, messages: list[Written | None]) -> None:
        if not self._change.in_doubt:
            store = self._change.place.store
            store.map(store.delete, [file.path for x in messages if x for file in x.files])


def _check_shared(change: Change) -> None:
    place = change.place
    probe = join(place.path, f"_shared-{uuid.uuid4()}")
    place.store.make_dirs(probe)
    try:
        require_shared({place.path: probe})
    finally:
        place.store.delete_if_empty(probe)
