"""The records of `createDataFrame` as batches, in the driver or in a task."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.pipeline.records import Records
from lineal.sql.errors import PySparkTypeError, PySparkValueError
from lineal.sql.kernel.transport import BATCH_BYTES, BATCH_ROWS, merged
from lineal.sql.python.values import Coerced, NullValue, Verified, checked
from lineal.types.datatypes import StructType
from lineal.types.from_python import OutOfRange, WrongLength
from lineal.types.merging import TypeConflict

# Few enough for the objects to stay in the processor's cache from one pass to the next.
_CELLS = 1 << 14
_CONDITIONS: dict[type, str] = {
    NullValue: "FIELD_NOT_NULLABLE_WITH_NAME",
    OutOfRange: "VALUE_OUT_OF_BOUNDS",
    WrongLength: "FIELD_STRUCT_LENGTH_MISMATCH",
}


class Layout(NamedTuple):
    schema: StructType
    own: StructType  # the same, under the names that the records have
    bare: bool  # whether a record is the value of the only column
    verify: bool

    def batches(self, records: list[Any]) -> Iterator[pa.RecordBatch]:
        return merged(self._converted(records), BATCH_BYTES, BATCH_ROWS)

    def partition(self, records: Records) -> Iterator[pa.RecordBatch]:
        batches = (each for chunk in records.lists() for each in self._converted(chunk))
        return merged(batches, BATCH_BYTES, BATCH_ROWS)

    def _converted(self, records: list[Any]) -> Iterator[pa.RecordBatch]:
        converter = Verified() if self.verify else Coerced()
        step = max(_CELLS // max(len(self.schema), 1), 256)
        for start in range(0, len(records), step):
            some = records[start : start + step]
            with refusals():
                batch = converter.batch(list(zip(some)) if self.bare else some, self.own)
                named = batch.rename_columns(self.schema.names) if batch.num_columns else batch
                checked(named, self.schema)
            yield named


@contextmanager
def refusals() -> Iterator[None]:
    """A value that does not fit its schema raises what it does in PySpark."""
    try:
        yield
    except TypeConflict as conflict:
        if str(conflict).startswith("["):
            raise PySparkValueError(str(conflict)) from None
        text = f"The data does not fit the schema: {conflict}"
        if condition := _CONDITIONS.get(type(conflict)):
            raise PySparkValueError(f"[{condition}] {text}") from None
        name = "FIELD_DATA_TYPE_UNACCEPTABLE" + "_WITH_NAME" * str(conflict).startswith("in ")
        raise PySparkTypeError(f"[{name}] {text}") from None
