"""CSV and JSON records that an RDD holds as strings."""

import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa

from lineal.io.formats.base import Run
from lineal.io.scan import Table
from lineal.sql.errors import PySparkTypeError
from lineal.types.arrow import to_arrow_schema
from lineal.types.datatypes import StructType


def parse_strings(
    records: Iterator[str | bytes],
    file_format: str,
    options: Mapping[str, str],
    open_table: Callable[[str, Run], Table],
) -> tuple[pa.Table, StructType]:
    """They pass through a file of the driver's, so that the format's own reader parses them."""
    has_header = any(k.lower() == "header" and v.lower() == "true" for k, v in options.items())
    with tempfile.TemporaryDirectory() as directory:
        with (path := Path(directory, "records")).open("wb") as file:
            header = None
            for record in records:
                if not isinstance(record, str | bytes):
                    raise PySparkTypeError(f"A record must be a string, not {record!r:.80}")
                line = record.encode() if isinstance(record, str) else record
                if file_format == "json":  # where a line end can only be white space
                    line = line.replace(b"\n", b" ").replace(b"\r", b" ")
                elif has_header and line == header:  # of one more file that the RDD has read
                    continue
                header = header or line
                file.write(line + b"\n")
            if not file.tell():
                file.write(b"\n")
        table = open_table(path.as_uri(), lambda work, parts: list(map(work, parts)))
        scan, partitions = table.scan()
        batches = [batch for pieces in partitions for batch in scan.batches(pieces)]
    return pa.Table.from_batches(batches, to_arrow_schema(table.schema)), table.schema
