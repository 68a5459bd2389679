"""What CSV and JSON share: encodings, compression, and what becomes of a malformed record."""

import codecs
from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO, ClassVar

import pyarrow as pa

from lineal.io.compression import EXTENSIONS, codec_named, compressing
from lineal.io.errors import MalformedInputError
from lineal.io.formats.base import Columns, Reader, WriteBatch, Writer
from lineal.io.lines import can_cut, line_number, normal_encoding
from lineal.io.options import Options
from lineal.io.planning import Split
from lineal.io.stores import Stores
from lineal.types.datatypes import DataType, StructType
from lineal.types.parsing import characters
from lineal.types.rendering import TextRenderer

BLOCK_BYTES = 512 << 10
# A record that goes on for longer is taken for a quote or a bracket that was never closed.
MAX_RECORD_BYTES = 128 << 20
ENCODING_ADVICE = 'name the file\'s encoding, as in encoding="cp1252" or "utf-16"'


class TextualReader(Reader):
    may_grow = True

    def __init__(self, stores: Stores, options: Options) -> None:
        super().__init__(stores, options)
        self.encoding = normal_encoding(options.text("encoding", "charset") or "utf-8")
        self.multi_line = options.flag("multiLine")
        self.mode = options.choice("mode", "failfast", "permissive", "dropmalformed")
        setting = "spark.sql.columnNameOfCorruptRecord"
        self.corrupt = (
            options.text("columnNameOfCorruptRecord", setting=setting) or "_corrupt_record"
        )
        self._checked: StructType | None = None
        # Types are always inferred from all records, which can only improve on a sample.
        options.ignore("samplingRatio")

    def can_cut(self, path: str) -> bool:
        return not self.multi_line and can_cut(path, self.encoding)

    @property
    def strict(self) -> bool:
        return self.mode in (None, "failfast")

    def keep_corrupt_records(self, schema: StructType) -> None:
        """A schema with the corrupt-record column asks for malformed records to be kept."""
        if self.corrupt in schema.names and self.mode != "failfast":
            if schema[self.corrupt].dataType.simpleString() != "string":
                raise ValueError(f"the column {self.corrupt} must be a string")
            self.mode = self.mode or "permissive"
            self._checked = StructType(each for each in schema if each.name != self.corrupt)

    def data_columns(self, wanted: StructType) -> StructType:
        """What to parse. Only all of a record tells whether it is corrupt."""
        if self._checked is None or self.corrupt not in wanted.names:
            return wanted
        return self._checked

    def error(self, split: Split, offset: int, problem: str) -> MalformedInputError:
        line = line_number(self.stores, split, self.encoding, offset)
        return MalformedInputError(f"{split.file.path}, line {line}: {problem}")

    def error_after(self, split: Split, base: int, offset: int, problem: str) -> Exception:
        return self.error(split, base + offset, problem)

    def refuse_wide_encoding(self, split: Split, head: bytes) -> None:
        """No mode tolerates UTF-16 that is read as UTF-8, since not one record would be right."""
        if head[:2] in (b"\xff\xfe", b"\xfe\xff") or b"\0\0" in (head[0:4:2], head[1:4:2]):
            raise MalformedInputError(f"{split.file.path}: this is not UTF-8; {ENCODING_ADVICE}")

    def valid_text(self, data: bytes, fail: Callable[[int, str], Exception]) -> bytes:
        try:
            if not data.isascii():
                data.decode()
        except UnicodeDecodeError as error:
            if self.strict:
                raise fail(error.start, f"this is not UTF-8; {ENCODING_ADVICE}") from None
            return data.decode(errors="replace").encode()
        return data

    def settle(
        self,
        wanted: StructType,
        length: int,
        arrays: Mapping[str, pa.Array],
        malformed: Mapping[int, bytes],
    ) -> Columns:
        """Drop the malformed rows, or keep their text, as the mode says."""
        if self.corrupt in wanted.names and self.corrupt not in arrays:
            texts = pa.array(map(malformed.get, range(length)), pa.string())
            arrays = {**arrays, self.corrupt: texts}
        columns = [arrays[name] for name in wanted.names]
        if not malformed or self.mode != "dropmalformed":
            return Columns(length, columns)
        kept = pa.array([row for row in range(length) if row not in malformed], pa.int32())
        return Columns(len(kept), [column.take(kept) for column in columns])


def with_modes(problem: str) -> str:
    return f'{problem}. mode="PERMISSIVE" keeps such records, and "DROPMALFORMED" drops them'


def misfit(name: str, shown: str, kind: DataType) -> str:
    """Says that a value is not of its column's type, and which option might read it."""
    advice = {"date": "dateFormat", "timestamp": "timestampFormat"}.get(kind.typeName(), "schema")
    return f"{shown:.80} in column {name!r} is no {kind.simpleString()}; check `{advice}`"


class TextualWriter(Writer):
    suffix: ClassVar[str]
    wants_large_batches = False

    def __init__(self, options: Options) -> None:
        self._codec = codec_named(options.text("compression", "codec"))
        self._encoding = options.text("encoding", "charset") or "utf-8"
        normal_encoding(self._encoding)
        self.line_end = options.choice("lineSep", "\n", "\r\n", "\r") or "\n"
        self.renderer = TextRenderer(*options.date_formats())
        self.extension = self.suffix + (EXTENSIONS[self._codec] if self._codec else "")

    def preamble(self, schema: StructType) -> bytes:
        return b""

    @abstractmethod
    def lines(self, batch: pa.RecordBatch) -> pa.Array:
        """The text of each row, with its line end."""

    def encode(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch([self.lines(batch)], ["line"])

    @contextmanager
    def open(self, stream: BinaryIO, schema: StructType) -> Iterator[WriteBatch]:
        encoder = codecs.getincrementalencoder(self._encoding)()
        recode = codecs.lookup(self._encoding).name != "utf-8"

        def put(data: bytes) -> None:
            out.write(encoder.encode(data.decode()) if recode else data)

        with compressing(stream, self._codec) as out:
            put(self.preamble(schema))
            yield lambda encoded: put(characters(encoded.column(0)))
