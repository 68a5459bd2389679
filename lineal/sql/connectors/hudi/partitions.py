"""Which files a condition rules out by the names of their directories."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.filters import Condition

# Others, such as the one for timestamps, name a directory by something else than the value.
_BY_VALUE = re.compile(
    r"(?i)(org\.apache\.hudi\.keygen\.)?(simple|complex)(_?avro)?(KeyGenerator)?"
)
# Any other text may have been escaped, and these stand for null or the empty string.
_VERBATIM = re.compile(r"(?!default$|__HIVE_DEFAULT_PARTITION__$)[A-Za-z0-9_-]+")


def partition_fields(properties: Mapping[str, str]) -> list[str]:
    text = properties.get("hoodie.table.partition.fields", "")
    return [each.partition(":")[0] for each in text.split(",") if each]


def may_hold(
    properties: Mapping[str, str], directories: Sequence[str], condition: Condition
) -> pa.Array | None:
    keys, kind = partition_fields(properties), condition.values.type
    generators = (properties.get(f"hoodie.table.keygenerator.{x}", "") for x in ("class", "type"))
    if condition.column not in keys or not any(map(_BY_VALUE.fullmatch, generators)):
        return None
    if not (pa.types.is_string(kind) or pa.types.is_integer(kind) or pa.types.is_date(kind)):
        return None
    texts = [_value_in(each.split("/"), keys, condition.column) for each in directories]
    try:
        values = pa.array(texts, pa.string()).cast(kind)
    except pa.ArrowInvalid:
        return None
    return pc.or_(condition.mask(values), values.is_null())


def _value_in(names: list[str], keys: list[str], key: str) -> str | None:
    if len(names) != len(keys):  # a value has slashes
        return None
    text = names[keys.index(key)].removeprefix(f"{key}=")
    return text if _VERBATIM.fullmatch(text) else None
