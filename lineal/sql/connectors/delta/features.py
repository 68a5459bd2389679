"""Which tables can be read and written. A feature that is not known here is refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NoReturn

from lineal.sql.errors import UnsupportedOperationException
from lineal.types import datatypes as t
from lineal.types.arrow import find_name
from lineal.types.merging import leaves

MAPPING = "delta.columnMapping.mode"
PLAIN = {"appendOnly", "invariants", "timestampNtz"}
# A table may have one of these and not use it. What uses one is looked for where it would matter.
_FOR_READERS = {"columnMapping", "deletionVectors", "timestampNtz", "v2Checkpoint"}
_FOR_READERS |= {"vacuumProtocolCheck", "variantType", "variantType-preview"}
_FOR_WRITERS = {"changeDataFeed", "checkConstraints", "generatedColumns", "identityColumns"}
_FOR_WRITERS |= PLAIN | _FOR_READERS
_COMPUTED = {"delta.generationExpression": "generated", "delta.identity.start": "identity"}
_FLAG, _INTERVAL = "true|false", r"(interval )?\d+ (second|minute|hour|day|week)s?"
# Those that a new table may be given, with the values that each takes.
_PROPERTIES = {
    "delta.appendOnly": _FLAG,
    "delta.autoOptimize.autoCompact": _FLAG,
    "delta.autoOptimize.optimizeWrite": _FLAG,
    "delta.checkpointInterval": r"[1-9]\d*",
    "delta.deletedFileRetentionDuration": _INTERVAL,
    "delta.enableChangeDataFeed": _FLAG,
    "delta.enableDeletionVectors": _FLAG,
    "delta.enableExpiredLogCleanup": _FLAG,
    "delta.logRetentionDuration": _INTERVAL,
}
_TYPES = t.NumericType | t.StringType | t.BinaryType | t.BooleanType | t.DateType
_MOMENTS = t.TimestampType | t.TimestampNTZType


def refuse(what: str) -> NoReturn:
    raise UnsupportedOperationException(f"[DELTA_UNSUPPORTED_OPERATION] {what} is not supported")


def readable_schema(
    described: dict[str, Any], keys: Sequence[str], properties: Mapping[str, str], protocol: Any
) -> t.StructType:
    for feature in sorted(set(protocol.reader_features or ()) - _FOR_READERS):
        refuse(f"Reading a Delta table with the feature {feature}")
    if properties.get(MAPPING, "none") not in ("none", "name"):
        refuse("Reading a Delta table whose columns are mapped by id")
    try:
        schema = t.StructType.fromJson(described)
    except (KeyError, TypeError, ValueError) as error:
        refuse(f"A Delta table with such a type ({error})")
    check_types(schema, keys)
    return schema


def check_types(schema: t.StructType, keys: Sequence[str]) -> None:
    for field in schema:
        for kind in (x for x in leaves(field.dataType) if not isinstance(x, _TYPES | _MOMENTS)):
            refuse(f"The type {kind.simpleString()} of `{field.name}` in a Delta table")
        # Writers do not agree on how the log spells such a value.
        if field.name in keys and isinstance(field.dataType, t.BinaryType):
            refuse(f"A Delta table that is partitioned by the binary column `{field.name}`")


def check_writable(schema: t.StructType, properties: Mapping[str, str], features: Any) -> None:
    for feature in sorted(set(features or ()) - _FOR_WRITERS):
        refuse(f"Writing to a Delta table with the feature {feature}")
    if properties.get(MAPPING, "none") != "none":
        refuse("Writing to a Delta table with column mapping")
    for path, field in all_fields(schema):
        for key in _COMPUTED.keys() & field.metadata:
            refuse(f"Writing to a Delta table with the {_COMPUTED[key]} column `{'.'.join(path)}`")


def all_fields(
    kind: t.DataType, path: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], t.StructField]]:
    """Each field at any depth, with the names that lead to it."""
    if isinstance(kind, t.StructType):
        for field in kind:
            yield (*path, field.name), field
            yield from all_fields(field.dataType, (*path, field.name))
    elif isinstance(kind, t.ArrayType):
        yield from all_fields(kind.elementType, path)
    elif isinstance(kind, t.MapType):
        yield from all_fields(kind.keyType, path)
        yield from all_fields(kind.valueType, path)


def checked_properties(given: Mapping[str, str]) -> dict[str, str]:
    """Those among these that are Delta's, as the log spells them. Options lose their case."""
    properties = {}
    for key in (each for each in given if each.lower().startswith("delta.")):
        name, value = find_name(key, _PROPERTIES), given[key].lower()
        if name is None or not re.fullmatch(_PROPERTIES[name], value):
            refuse(f"Giving a Delta table the property {key}={given[key]}")
        bare = _PROPERTIES[name] == _INTERVAL and not value.startswith("interval")
        properties[name] = f"interval {value}" if bare else value
    return properties
