"""What DESCRIBE and SHOW PARTITIONS tell of a table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.io.paths import as_url, parent_of
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.providers.finding import provider_class
from lineal.sql.tables.definition import CATALOG, Definition
from lineal.sql.tables.source import current_files

if TYPE_CHECKING:
    from lineal.sql.state import SessionState


def details(table: Definition, extended: bool) -> list[tuple[str, str, str | None]]:
    """The rows of DESCRIBE that follow those of the columns."""
    rows: list[tuple[str, str, str | None]] = []
    if keys := [table.schema[each] for each in table.partition_by]:
        rows += [("# Partition Information", "", ""), ("# col_name", "data_type", "comment")]
        rows += [(x.name, x.dataType.simpleString(), x.metadata.get("comment")) for x in keys]
    if not extended:
        return rows
    facts = {"Catalog": CATALOG, "Database": table.name[0], "Table": table.name[1]}
    facts |= {"Type": "MANAGED" if table.managed else "EXTERNAL", "Provider": table.file_format}
    if table.buckets:
        facts["Num Buckets"] = str(table.buckets.number)
        for label, names in zip(("Bucket", "Sort"), (table.buckets.keys, table.buckets.order)):
            facts[f"{label} Columns"] = f"[{', '.join(f'`{each}`' for each in names)}]"
    if table.comment:
        facts["Comment"] = table.comment
    if pairs := sorted(table.properties.items()):
        facts["Table Properties"] = f"[{', '.join(map('='.join, pairs))}]"
    if table.location:
        facts["Location"] = as_url(table.location)
    rows += [("", "", ""), ("# Detailed Table Information", "", "")]
    return rows + [(label, value, "") for label, value in facts.items()]


def partitions(state: SessionState, table: Definition) -> list[str]:
    """The directories that hold rows, such as `day=1/hour=2`."""
    if not table.partition_by:
        raise AnalysisException(
            f"[INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY] {table.label} has none"
        )
    if provider_class(state, table.file_format):
        raise UnsupportedOperationException(
            f"Listing the partitions of {table.label} is not supported"
        )
    directories = {parent_of(each.path) for each in current_files(state, table).files}
    return sorted("/".join(each.split("/")[-len(table.partition_by) :]) for each in directories)
