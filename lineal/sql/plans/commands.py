"""The statements that are no queries."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lineal.sql.plans.parsed import Relation
from lineal.sql.plans.syntax import Syntax
from lineal.types.datatypes import StructType

# The database of the views that sessions share.
GLOBAL = "global_temp"


class Explain(NamedTuple):
    query: Relation
    mode: str


class FileView(NamedTuple):
    file_format: str
    schema: StructType | None
    options: Mapping[str, str]


class CreateView(NamedTuple):
    name: tuple[str, ...]
    content: Relation | FileView
    replace: bool
    if_missing: bool


class Drop(NamedTuple):
    """DROP TABLE drops a view too, if one has the name."""

    name: tuple[str, ...]
    if_exists: bool
    only_view: bool


class Buckets(NamedTuple):
    number: int
    keys: Sequence[str]
    order: Sequence[str] = ()


class TableSpec(NamedTuple):
    """A table as a program asks for it. With the option `path`, it is external."""

    name: tuple[str, ...]
    file_format: str | None = None
    options: Mapping[str, str] = {}
    partition_by: Sequence[str] = ()
    buckets: Buckets | None = None
    schema: StructType | None = None
    comment: str | None = None
    properties: Mapping[str, str] = {}


class CreateTable(NamedTuple):
    spec: TableSpec
    query: Relation | None
    if_missing: bool
    replace: bool


class Insert(NamedTuple):
    name: tuple[str, ...]
    query: Relation
    overwrite: bool
    partition: Sequence[tuple[str, Syntax | None]]  # a column without a value takes the rows'
    columns: Sequence[str] | None
    by_name: bool


class ShowPartitions(NamedTuple):
    name: str


class SetOption(NamedTuple):
    """Without a value, it shows the setting; without a key, all that are set."""

    key: str | None
    value: str | None = None
    reset: bool = False


class Show(NamedTuple):
    what: str  # such as `tables`
    database: str | None
    pattern: str | None
    origin: str  # of functions: user, system or all


class Describe(NamedTuple):
    query: Relation
    names_only: bool = False
    name: tuple[str, ...] = ()  # if the query is just a table or a view
    extended: bool = False


class DescribeFunction(NamedTuple):
    name: str


class Cache(NamedTuple):
    name: tuple[str, ...]
    query: Relation | None  # of a new view
    level: str | None
    lazy: bool


class Uncache(NamedTuple):
    name: tuple[str, ...]
    if_exists: bool


class CatalogCall(NamedTuple):
    """A statement that does just what a method of `Catalog` does."""

    method: str
    arguments: tuple[str | bool, ...] = ()


Question = Show | ShowPartitions | Describe | DescribeFunction
Change = CreateView | CreateTable | Insert | Drop | SetOption | Cache | Uncache | CatalogCall
Command = Explain | Question | Change
