"""Columns that are stored as `name=value` directories."""

import re
from collections.abc import Sequence
from datetime import tzinfo
from functools import reduce
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.errors import MalformedInputError
from lineal.io.listing import Listed
from lineal.io.paths import parent_of
from lineal.types import datatypes as t
from lineal.types.arrow import find_name
from lineal.types.merging import DOUBLE, NULL, STRING, merge, widen_or_text
from lineal.types.parsing import TextParser
from lineal.types.rendering import TextRenderer, concat, map_distinct

NULL_DIRECTORY = "__HIVE_DEFAULT_PARTITION__"
_SPECIAL = re.compile(r"""[\x00-\x1f\x7f"#%'*/:=?\\{\[\]^]""")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d+)?)?")
_CLOCK = "yyyy-MM-dd HH:mm:ss.SSSSSS"


class Partitions(NamedTuple):
    schema: t.StructType
    # For each of the schema's columns, a value for each directory.
    columns: list[pa.Array]
    # The place in those arrays of each directory that holds files.
    places: dict[str, int]


def discover(
    listed: Sequence[Listed],
    base: str | None,
    given: t.StructType | None,
    zone: tzinfo | None,
    infer: bool,
) -> Partitions:
    """The partition columns below each file's root, or below `base`, typed by `given` if it can."""
    roots = {parent_of(each.file.path): base or each.root for each in listed}
    pairs = {directory: _pairs(directory, root) for directory, root in roots.items()}
    first = next(iter(pairs), "")
    names = [name for name, _ in pairs.get(first, ())]
    for directory, each in pairs.items():
        if [name.lower() for name, _ in each] != [name.lower() for name in names]:
            raise MalformedInputError(
                f"{first} and {directory} do not have the same partition columns. Read them "
                "separately, or without those columns by passing recursiveFileLookup=True"
            )
    if len(set(names)) < len(names):
        raise MalformedInputError(f"{first} names a partition column twice")
    parser, declared = TextParser(zone=zone), given.by_name() if given else {}
    schema, columns = t.StructType(), []
    for position, name in enumerate(names):
        texts = [each[position][1] for each in pairs.values()]
        name = find_name(name, list(declared)) or name
        kind = declared.get(name) or (_infer(parser, texts) if infer else STRING)
        values, bad = parser.column(pa.array(texts, pa.string()), kind)
        if bad:
            raise MalformedInputError(
                f"{list(pairs)[bad[0]]}: {texts[bad[0]]!r} is no {kind.simpleString()}; "
                f"give {name} another type in `schema`"
            )
        schema.add(name, kind)
        columns.append(values)
    return Partitions(schema, columns, {directory: n for n, directory in enumerate(pairs)})


def directories(batch: pa.RecordBatch, names: Sequence[str], zone: tzinfo | None) -> pa.Array:
    """The directory of each row. As in Spark, the empty string goes where null does."""
    renderer = TextRenderer(None, _CLOCK, _CLOCK, zone)
    parts = []
    for name in names:
        texts = renderer.column(batch[name])
        if pa.types.is_timestamp(batch[name].type):
            texts = pc.utf8_rtrim(pc.utf8_rtrim(texts, "0"), ".")
        values = map_distinct(texts, lambda text: escape(text) or NULL_DIRECTORY)
        # A leading dot would hide the directory.
        prefix = re.sub(r"^\.", "%2E", escape(name))
        parts += ["/", f"{prefix}=", values.fill_null(NULL_DIRECTORY)]
    return concat(*parts[1:])


def escape(text: str) -> str:
    """
    >>> escape("09:30 am/50%")
    '09%3A30 am%2F50%25'
    """
    return _SPECIAL.sub(lambda match: f"%{ord(match[0]):02X}", text)


def _pairs(directory: str, root: str) -> list[tuple[str, str | None]]:
    if not f"{directory}/".startswith(f"{root.rstrip('/')}/"):
        raise ValueError(f"basePath {root} does not hold {directory}")
    parts = (name.partition("=") for name in directory[len(root) :].split("/") if "=" in name)
    return [(unquote(k), None if v in (NULL_DIRECTORY, "") else unquote(v)) for k, _, v in parts]


def _infer(parser: TextParser, texts: list[str | None]) -> t.DataType:
    def classify(text: str) -> t.DataType:
        kind = parser.classify(text)
        number = isinstance(kind, t.NumericType) and text == text.strip()
        return kind if number or _MOMENT.fullmatch(text) else STRING

    kinds = {classify(text) for text in set(texts) if text is not None}
    # Spark keeps text where a double would lose digits.
    if DOUBLE in kinds and kinds - {DOUBLE, t.IntegerType()}:
        return STRING
    return reduce(lambda a, b: merge(a, b, widen_or_text), kinds, NULL)
