"""Writes JSON Lines a column at a time."""

import base64
import json
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from lineal.io.formats.textual import TextualWriter
from lineal.io.options import Options
from lineal.types.arrow import list_parts
from lineal.types.parsing import characters
from lineal.types.rendering import concat, map_distinct

_quote = partial(json.dumps, ensure_ascii=False)
_ORDINARY = bytes(range(32, 256)).translate(None, b'"\\')


class JsonWriter(TextualWriter):
    suffix = ".json"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        setting = "spark.sql.jsonGenerator.ignoreNullFields"
        self._omit_nulls = options.flag("ignoreNullFields", setting) is not False

    def lines(self, batch: pa.RecordBatch) -> pa.Array:
        return self._objects(batch.schema.names, batch.columns, batch.num_rows, self.line_end)

    def _objects(self, names: list[str], arrays: list[pa.Array], length: int, end: str) -> pa.Array:
        # Each member is written with a comma before it, and the first comma becomes the brace.
        parts: list[pa.Array | str] = []
        for name, array in zip(names, arrays):
            key, value = f",{_quote(name)}:", self._parts(array)
            if not array.null_count:
                parts += [key, *value]
            elif self._omit_nulls:
                parts.append(concat(key, *value).fill_null(""))
            else:
                parts += [key, concat(*value).fill_null("null")]
        if parts and isinstance(parts[0], str):
            return concat("{" + parts[0][1:], *parts[1:], "}" + end)
        members = concat(*parts or [pa.repeat("", length)], "}" + end)
        return concat("{", pc.ascii_ltrim(members, ","))

    def _parts(self, array: pa.Array) -> list[pa.Array | str]:
        """What joins to the JSON of each value. Quotes are cheapest added with the names."""
        if array.type == pa.string() or pa.types.is_temporal(array.type):
            return ['"', _escaped(self.renderer.column(array)), '"']
        return [self._values(array)]

    def _values(self, array: pa.Array) -> pa.Array:
        """The JSON of each value. A null stays null."""
        kind = array.type
        if pa.types.is_struct(kind):
            objects = self._objects(kind.names, array.flatten(), len(array), "")
            return pc.if_else(array.is_valid(), objects, pa.scalar(None, pa.string()))
        if pa.types.is_list(kind) or pa.types.is_map(kind):
            return self._sequences(array)
        if pa.types.is_binary(kind):
            return map_distinct(array, lambda data: f'"{base64.b64encode(data).decode()}"')
        texts = self.renderer.column(array)
        if pa.types.is_floating(kind) and not pc.all(finite := pc.is_finite(array)).as_py():
            return pc.if_else(finite, texts, _strings(texts))
        return _strings(texts) if kind == pa.string() or pa.types.is_temporal(kind) else texts

    def _sequences(self, array: pa.Array) -> pa.Array:
        offsets, items = list_parts(array)
        if pa.types.is_map(array.type):
            keys, inner = items.flatten()
            names = _strings(self.renderer.column(keys))
            brackets, texts = "{}", concat(names, ":", self._values(inner).fill_null("null"))
        else:
            brackets, texts = "[]", self._values(items).fill_null("null")
        lists = pa.ListArray.from_arrays(offsets, texts, mask=array.is_null())
        return concat(brackets[0], pc.binary_join(lists, ","), brackets[1])


def _strings(texts: pa.Array) -> pa.Array:
    return concat('"', _escaped(texts), '"')


def _escaped(texts: pa.Array) -> pa.Array:
    # The backslash goes first, or those that escape the others would be escaped in turn.
    special = set(characters(texts).translate(None, _ORDINARY).decode())
    for mark in sorted(special, reverse=True):
        texts = pc.replace_substring(texts, mark, _quote(mark)[1:-1])
    return texts
