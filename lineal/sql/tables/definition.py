"""What is known of one table, and what is asked for in making one."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lineal.errors import UnsupportedError
from lineal.io.formats.base import Run
from lineal.io.paths import join
from lineal.io.scan import Table
from lineal.io.writing import Layout
from lineal.sql.analyzer.scope import backticked
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.plans.commands import Buckets, TableSpec
from lineal.sql.settings import Settings
from lineal.types.datatypes import StructType

CATALOG, DEFAULT = "spark_catalog", "default"
_MOST_BUCKETS = 100_000
_SECRET_OPTION = re.compile(r"passw|pwd|secret|token|credential", re.I)
_SECRET_VALUE = re.compile(r"://[^/@]*:[^/@]*@|(passw\w*|pwd|secret|token)=", re.I)

Name = tuple[str, ...]
Key = tuple[str, str]  # the names of the database and the table


class Definition(NamedTuple):
    name: Key
    location: str  # empty for a data source that is no directory
    managed: bool  # whether its files go when it is dropped
    schema: StructType  # with the partition columns last
    file_format: str
    read_options: Mapping[str, str]
    write_options: Mapping[str, str]
    partition_by: Sequence[str]
    buckets: Buckets | None
    comment: str | None
    properties: Mapping[str, str]
    id: str  # another whenever the table is made again

    @property
    def label(self) -> str:
        return backticked(self.name)


def database_directory(warehouse: str, database: str) -> str:
    return warehouse if database == DEFAULT else join(warehouse, f"{database}.db")


def check_no_secrets(table: Definition) -> None:
    for key, value in table.read_options.items():
        if _SECRET_OPTION.search(key) or _SECRET_VALUE.search(value):
            raise AnalysisException(
                f"The option `{key}` of {table.label} holds a secret, which the catalog would "
                "store as plain text. Use CREATE TEMPORARY VIEW with the same USING and OPTIONS"
            )


def check_name(name: str) -> None:
    """A name becomes that of a directory, so it can hold no dot or slash."""
    if not re.fullmatch(r"\w{1,128}", name, re.ASCII):
        raise AnalysisException(
            f"[INVALID_SCHEMA_OR_RELATION_NAME] {backticked([name])} cannot name a table or a "
            "database. Use up to 128 letters, digits and _"
        )


def check_distinct(names: Sequence[str], settings: Settings) -> None:
    keys = [each if settings.case_sensitive else each.lower() for each in names]
    for name in {each for each in keys if keys.count(each) > 1}:
        raise AnalysisException(f"[COLUMN_ALREADY_EXISTS] Two columns are called `{name}`")


def declared(names: Sequence[str], schema: StructType, settings: Settings) -> list[str]:
    """The names as the schema spells them."""
    check_distinct(names, settings)
    found = [next((x for x in schema.names if settings.same_name(x, n)), "") for n in names]
    for name in (name for name, column in zip(names, found) if not column):
        raise AnalysisException(
            f"[COLUMN_NOT_DEFINED_IN_TABLE] There is no column `{name}` among {schema.names}"
        )
    return found


def checked_buckets(spec: TableSpec, schema: StructType, settings: Settings) -> Buckets | None:
    if not spec.buckets:
        return None
    if not 0 < (count := spec.buckets.number) <= _MOST_BUCKETS:
        raise AnalysisException(
            f"[INVALID_BUCKET_COUNT] A table has from 1 to {_MOST_BUCKETS} buckets, not {count}"
        )
    keys, order = (declared(x, schema, settings) for x in (spec.buckets.keys, spec.buckets.order))
    for name in {*keys, *order}.intersection(declared(spec.partition_by, schema, settings)):
        raise AnalysisException(f"`{name}` is a partition column, and cannot arrange buckets too")
    return Buckets(count, keys, order)


def divided_options(
    file_format: str, options: Mapping[str, str], run: Run
) -> tuple[dict[str, str], dict[str, str]]:
    """Those for reading and those for writing. Each side refuses what only the other knows."""

    def known_to(attempt: Callable[[dict[str, str]], object]) -> dict[str, str]:
        known = dict(options)
        for key, value in options.items():
            try:
                with suppress(ValueError):  # a bad value is reported when it is used
                    attempt({key: value})
            except UnsupportedError as error:
                if f"the option {key!r}" in str(error):
                    del known[key]
        return known

    reading = known_to(lambda one: Table(file_format, [], "value string", one, {}, 1, run))
    writing = known_to(lambda one: Layout(file_format, (), one, {}))
    for key in options.keys() - reading.keys() - writing.keys():
        raise UnsupportedOperationException(f"The option {key!r} of {file_format} is not supported")
    return reading, writing
