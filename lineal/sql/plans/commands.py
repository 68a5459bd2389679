"""The statements that are no queries."""

from collections.abc import Mapping
from typing import NamedTuple

from lineal.sql.plans.parsed import Relation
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


class DropView(NamedTuple):
    name: tuple[str, ...]
    if_exists: bool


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
    arguments: tuple[str, ...] = ()


Question = Show | Describe | DescribeFunction
Command = Explain | CreateView | DropView | SetOption | Question | Cache | Uncache | CatalogCall
