"""The statements that are no queries."""

from collections.abc import Mapping
from typing import NamedTuple

from lineal.sql.plans.parsed import Relation
from lineal.types.datatypes import StructType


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


Command = Explain | CreateView | DropView | SetOption
