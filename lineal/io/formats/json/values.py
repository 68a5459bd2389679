"""What JSON values mean: the type that Spark infers for them, and their value in a given type."""

import base64
import json
import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from lineal.types import datatypes as t
from lineal.types.merging import DOUBLE, NULL, STRING, merge, whole_number_type, widen_or_text
from lineal.types.parsing import TextParser

Convert = Callable[[Any], Any]

_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class Fraction(str):
    """A number that is not an integer, as it was spelled, for the sake of decimals and strings."""

    __slots__ = ()


def parse_line(line: str) -> list[dict[str, Any]]:
    """The records on a line: an object, or an array of them. Otherwise, `ValueError`."""
    try:
        value = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}); "
            "if records span lines, pass multiLine=True"
        ) from None
    except RecursionError:
        raise ValueError(f"a record is nested more than {t.MAX_NESTING} deep") from None
    records = value if type(value) is list else [value]
    if not all(type(record) is dict for record in records):
        raise ValueError(f"{line.strip():.80} is not an object")
    if line.count("{") + line.count("[") > t.MAX_NESTING and _depth(records) > t.MAX_NESTING:
        raise ValueError(f"a record is nested more than {t.MAX_NESTING} deep")
    if "\\u" in line and _SURROGATE.search(line):
        spell(value).encode()  # Half of a surrogate pair is no text, and fails here.
    return records


def infer(values: Sequence[Any]) -> t.DataType:
    """As in Spark, the empty string says nothing of a type, and what conflicts is a string."""
    result: t.DataType = NULL
    classes = set(map(type, values))
    for cls in classes - {type(None)}:
        alike = values if len(classes) == 1 else [each for each in values if type(each) is cls]
        result = merge(result, _infer_alike(cls, alike), widen_or_text)
    return result


def infer_struct(objects: Sequence[dict[str, Any]]) -> t.StructType:
    columns: dict[str, list[Any]] = {}
    for each in objects:
        for name, value in each.items():
            columns.setdefault(name, []).append(value)
    return t.StructType.of((name, infer(values)) for name, values in columns.items())


def tidy(kind: t.DataType) -> t.DataType | None:
    """Finish an inferred type: sort fields by name, and drop structs that have none."""
    if isinstance(kind, t.ArrayType):
        element = tidy(kind.elementType)
        return None if element is None else t.ArrayType(element)
    if isinstance(kind, t.StructType):
        fields = [(name, tidy(each)) for name, each in sorted(kind.by_name().items())]
        return t.StructType.of((name, each) for name, each in fields if each is not None) or None
    return STRING if kind == NULL else kind


def converter(kind: t.DataType, parser: TextParser) -> Convert:
    """A function from a JSON value to what Arrow takes for this type; it may raise `ValueError`."""
    if kind == STRING:
        return lambda value: value if value is None or type(value) is str else spell(value)
    by_class = _conversions(kind, parser)

    def convert(value: Any) -> Any:
        if value is None or value == "":
            return None
        if type(value) not in by_class:
            raise ValueError(value)
        return by_class[type(value)](value)

    return convert


def spell(value: Any) -> str:
    """A parsed value as compact JSON."""
    if type(value) is Fraction:
        return str(value)
    if type(value) is list:
        return f"[{','.join(map(spell, value))}]"
    if type(value) is dict:
        return "{" + ",".join([f"{spell(k)}:{spell(v)}" for k, v in value.items()]) + "}"
    return json.dumps(value, ensure_ascii=False)


def _conversions(kind: t.DataType, parser: TextParser) -> dict[type, Convert]:
    def parse(value: Any) -> Any:
        return parser.value(str(value), kind)

    if isinstance(kind, t.StructType):
        fields = [(each.name, converter(each.dataType, parser)) for each in kind]
        return {dict: lambda value: {name: convert(value.get(name)) for name, convert in fields}}
    if isinstance(kind, t.ArrayType):
        element = converter(kind.elementType, parser)
        return {list: lambda value: list(map(element, value))}
    if isinstance(kind, t.MapType):
        item, key = converter(kind.valueType, parser), kind.keyType
        return {dict: lambda value: [(parser.value(k, key), item(v)) for k, v in value.items()]}
    if isinstance(kind, t.IntegralType):
        return {int: parse}
    if isinstance(kind, t.NumericType):
        return {int: parse, Fraction: parse, str: parse}
    if isinstance(kind, t.BooleanType):
        return {bool: bool}
    if isinstance(kind, t.BinaryType):
        return {str: lambda value: base64.b64decode(value, validate=True)}
    if isinstance(kind, t.TimestampType):
        return {str: parse, int: _epoch_seconds}
    return {str: parse}


def _epoch_seconds(seconds: int) -> int:
    if not -62_135_596_800 <= seconds < 253_402_300_800:
        raise ValueError(seconds)
    return seconds * 1_000_000


def _infer_alike(cls: type, values: Sequence[Any]) -> t.DataType:
    if cls is dict:
        return infer_struct(values)
    if cls is list:
        return t.ArrayType(infer(list(chain.from_iterable(values))))
    if cls is int:
        least, most = (whole_number_type(end(values), t.LongType()) for end in (min, max))
        return merge(least, most, widen_or_text)
    if cls is str:
        return STRING if any(values) else NULL
    return t.BooleanType() if cls is bool else DOUBLE


def _depth(values: list[Any]) -> int:
    depth = 0
    while values := [each for each in values if type(each) in (dict, list)]:
        values = [v for each in values for v in (each.values() if type(each) is dict else each)]
        depth += 1
    return depth


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        seen: set[str] = set()
        repeated = next(name for name, _ in pairs if name in seen or seen.add(name))  # type: ignore[func-returns-value]
        raise ValueError(f"an object has the key {repeated!r} twice")
    return result


_DECODER = json.JSONDecoder(
    parse_float=Fraction, parse_constant=Fraction, object_pairs_hook=_object
)
