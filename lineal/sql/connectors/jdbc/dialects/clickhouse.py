"""ClickHouse, through its HTTP interface, in SQL and a format that servers of every age have."""

import base64
import http.client
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import urlencode

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from lineal.sql.connectors.jdbc import tab_separated as tsv
from lineal.sql.connectors.jdbc.columns import Column
from lineal.sql.connectors.jdbc.database import RenamingDatabase, TableName, unquoted
from lineal.sql.connectors.jdbc.dialects import clickhouse_types as ch
from lineal.sql.connectors.jdbc.dialects.tls import Check, Tls
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.connectors.jdbc.values import Rounding
from lineal.sql.errors import UnsupportedOperationException
from lineal.types import datatypes as t

_ENGINE = "ENGINE = MergeTree() ORDER BY tuple()"
# A copy of a table of any other engine would share its rows.
_SELF_CONTAINED = re.compile(r"(?!Replicated|Shared)\w*MergeTree|\w*Log|Memory")
_OLD_TYPES = {"Bool": "UInt8", "Date32": "Date", "DateTime64(6, 'UTC')": "DateTime('UTC')"}
_FIRST_MODERN = 22
_LONGEST_SESSION = 3600  # idle seconds
_BYTES_AT_ONCE = 4 << 20
_IDLE = "compress decompress compress_algorithm client_name cascadeTruncate"


class ServerError(Exception):
    pass


class ClickHouse(RenamingDatabase):
    title = "ClickHouse"
    own_types: ClassVar = {
        **dict.fromkeys([t.StringType, t.BinaryType, t.CharType, t.VarcharType], "String"),
        **dict.fromkeys([t.TimestampType, t.TimestampNTZType], "DateTime64(6, 'UTC')"),
        t.BooleanType: "Bool",
        t.ByteType: "Int8",
        t.ShortType: "Int16",
        t.IntegerType: "Int32",
        t.LongType: "Int64",
        t.FloatType: "Float32",
        t.DoubleType: "Float64",
        t.DateType: "Date32",
    }
    as_text = "toString({0})"
    as_bytes = "{0}"
    contains = "position({0}, {1}) > 0"
    is_nan = "isNaN({0})"
    rows_at_once = 100_000
    rounding = Rounding(half_up=False, to_part_of_time=True)

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        secure = options.flag("ssl") | options.address.startswith("https:")
        options.address = re.sub(r"^https?:", "", options.address)
        self._host, self._port, database = options.server(8443 if secure else 8123)
        self._tls = None
        if secure:  # otherwise these are left, and so refused
            check = options.choice(
                "sslmode", {"strict": Check.NAME, "none": Check.NOTHING}, Check.NAME
            )
            self._tls = Tls(check, *map(options.text, ("sslrootcert", "sslcert", "sslkey")))
        account = f"{options.text('user', 'default')}:{options.text('password')}"
        self._headers = {"Authorization": f"Basic {base64.b64encode(account.encode()).decode()}"}
        self._patience = options.number("socket_timeout") / 1000 or None
        chosen = {
            "database": options.text("database", database),
            "max_execution_time": self.timeout,
        }
        self._parameters: dict[str, Any] = {name: value for name, value in chosen.items() if value}
        options.allow(_IDLE)

    def connect(self) -> Any:
        if self.opening:
            session = {"session_id": secrets.token_hex(16), "session_timeout": _LONGEST_SESSION}
            self._parameters = self._parameters | session
        if self._tls:
            return http.client.HTTPSConnection(
                self._host, self._port, timeout=self._patience, context=self._tls.context()
            )
        return http.client.HTTPConnection(self._host, self._port, timeout=self._patience)

    def _post(self, link: Any, body: bytes, **parameters: Any) -> Any:
        link.close()  # the server drops one that has been idle for a few seconds
        link.request("POST", f"/?{urlencode(self._parameters | parameters)}", body, self._headers)
        if (response := link.getresponse()).status != 200:
            raise ServerError(response.read().decode(errors="replace") or response.reason)
        return response

    def run_script(self, link: Any, sql: str) -> None:
        self._post(link, sql.encode(), wait_end_of_query=1).read()

    def execute(self, sql: str) -> list[Any]:
        lines = self._post(self.link, sql.encode(), wait_end_of_query=1).read().splitlines()
        rows = [ch.unescaped(pa.array(line.split(b"\t"))) for line in lines]
        return [row.cast(pa.string()).to_pylist() for row in rows]

    def is_missing_table(self, error: Exception) -> bool:
        return bool(re.match(r"Code: 60\b", str(error)))

    def is_taken_name(self, error: Exception) -> bool:
        return bool(re.match(r"Code: 57\b", str(error)))

    @cached_property
    def _is_modern(self) -> bool:
        return int(self.execute("SELECT version()")[0][0].split(".")[0]) >= _FIRST_MODERN

    def quote(self, name: str) -> str:
        return "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"

    def string(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    def blob(self, data: bytes) -> str:
        return "'" + "".join(f"\\x{each:02x}" for each in data) + "'"

    def literal(self, value: Any, column: Column) -> str:
        # A date that its type cannot hold would wrap, so columns are compared as numbers.
        if isinstance(value, datetime):
            return str(int(value.timestamp()))
        if isinstance(value, date):
            return str((value - date(1970, 1, 1)).days)
        if isinstance(value, Decimal | int) and "Decimal" in column.native:
            return f"toDecimal128('{Decimal(value):f}', {column.holds.scale})"
        return super().literal(int(value) if isinstance(value, bool) else value, column)

    def type_name(self, kind: t.DataType) -> str:
        if isinstance(kind, t.ArrayType) and not isinstance(kind.elementType, t.ArrayType):
            item = t.StructField("", kind.elementType, kind.containsNull)
            return f"Array({self.column_type(item, '')})"
        if isinstance(kind, t.DecimalType):
            return f"Decimal({kind.precision}, {kind.scale})"
        name = super().type_name(kind)
        return name if self._is_modern else _OLD_TYPES.get(name, name)

    def column_type(self, field: t.StructField, table_options: str) -> str:
        name = self.type_name(field.dataType)
        # Neither an array nor a key can be Nullable.
        is_key = table_options and re.search(
            rf"(?<!\w){re.escape(field.name)}(?!\w)", table_options
        )
        plain = is_key or not field.nullable or isinstance(field.dataType, t.ArrayType)
        return name if plain else f"Nullable({name})"

    def table_options(self, given: str) -> str:
        return given or _ENGINE

    def describe(self, select: str) -> list[Column]:
        return [ch.column_for(*row[:2]) for row in self.execute(f"DESCRIBE TABLE ({select})")]

    def select_list(self, items: Sequence[str]) -> str:
        # An error after the first rows comes as more text. This mark tells a row from it.
        return ", ".join([*items, "'$'"])

    def fetch(
        self, select: str, columns: Sequence[Column], rows: int
    ) -> Iterator[Sequence[pa.Array]]:
        response = self._post(self.link, f"{select} FORMAT TabSeparated".encode())
        self.closing.callback(response.close)
        rest = b""
        while data := _some(response):
            whole, end, rest = (rest + data).rpartition(b"\n")
            if end:
                arrays = _fields(whole + end, len(columns))
                yield [ch.parsed(x, ch.unescaped(y)) for x, y in zip(columns, arrays)]
        if rest or response.length:
            raise _broken(rest)

    def create_stage(
        self, stage: TableName, types: Mapping[str, str], like: TableName | None
    ) -> list[Column]:
        columns = [ch.column_for(*each) for each in types.items()]
        staged = {each.name: ch.staged_type(each) for each in columns}
        self.execute(f"CREATE TABLE {stage} ({self.definitions(staged)}) {_ENGINE}")
        return columns

    def insert(
        self, stage: TableName, columns: Sequence[Column], arrays: Sequence[pa.Array]
    ) -> None:
        data = tsv.lines(list(map(ch.spelled, columns, arrays)))
        query = f"INSERT INTO {stage} FORMAT TabSeparated"
        self._post(self.link, data, query=query, wait_end_of_query=1).read()

    def unstaged(self, column: Column) -> str:
        return ch.from_stage(column, self.quote(column.name))

    def _tables(self, table: TableName) -> dict[str, str]:
        schema = self.schema_of(table) if table.prefix else "currentDatabase()"
        return dict(
            self.execute(f"SELECT name, engine FROM system.tables WHERE database = {schema}")
        )

    def names_beside(self, table: TableName) -> list[str]:
        return list(self._tables(table))

    def check_replaceable(self, table: TableName, truncate: bool) -> None:
        if not _SELF_CONTAINED.fullmatch(engine := self._tables(table)[unquoted(table.last)]):
            raise UnsupportedOperationException(
                f"{table} cannot be overwritten in one step, as its engine is {engine}"
            )

    def refill(self, table: TableName, rows: str, spare: TableName) -> None:
        self.create(table, f"AS {table}", rows, spare, old=True)

    def swap(self, table: TableName, spare: TableName) -> None:
        if self._is_modern:
            try:
                self.execute(f"EXCHANGE TABLES {table} AND {spare}")
                return
            except ServerError as error:
                if "NOT_IMPLEMENTED" not in str(error):  # by this database's engine
                    raise
        super().swap(table, spare)


def _some(response: Any) -> bytes:
    try:
        return bytes(response.read(_BYTES_AT_ONCE))
    except http.client.IncompleteRead as error:
        raise _broken(error.partial) from None


def _fields(lines: bytes, count: int) -> list[pa.Array]:
    names = [str(n) for n in range(count + 1)]
    try:
        table = csv.read_csv(
            # The empty line keeps a first value that begins as a byte-order mark does.
            pa.py_buffer(b"\n" + lines),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=len(lines) + 2),
            csv.ParseOptions(delimiter="\t", quote_char=False),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.binary()),
                null_values=[tsv.NULL],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        raise _broken(lines) from None
    *arrays, marks = (each.combine_chunks() for each in table.columns)
    if not pc.all(pc.equal(marks, b"$"), min_count=0).as_py():
        raise _broken(lines)
    return arrays


def _broken(tail: bytes) -> ServerError:
    said = re.findall(rb"Code: \d+[.,] .*", tail[-20_000:])
    return ServerError(said[-1].decode(errors="replace") if said else "the result was cut short")
