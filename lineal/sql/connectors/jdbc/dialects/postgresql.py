"""PostgreSQL. ADBC reads, as it makes Arrow arrays in C. psycopg does the rest."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar
from urllib.parse import quote, urlencode

import pyarrow as pa
import pyarrow.compute as pc

from lineal.extras import library
from lineal.sql.connectors.jdbc import tab_separated as tsv
from lineal.sql.connectors.jdbc.columns import Column, Match, decimal_types
from lineal.sql.connectors.jdbc.database import Database, TableName
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.connectors.jdbc.values import converting, innermost
from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK

# Unlike a cast, this gives just what the type prints.
_PRINTED = "CASE WHEN num_nulls({0}) = 0 THEN concat({0}) END"
_PLAIN = {
    "bool": (pa.bool_(), Match.EXACT),
    "int2": (pa.int16(), Match.EXACT),
    "int4": (pa.int32(), Match.EXACT),
    "int8": (pa.int64(), Match.EXACT),
    "float4": (pa.float32(), Match.NEAR),
    "float8": (pa.float64(), Match.NEAR),
    "text": (pa.string(), Match.TEXT),
    "varchar": (pa.string(), Match.TEXT),
    "bpchar": (pa.string(), Match.NULLS),  # its padding is read, but not compared
    "bytea": (pa.binary(), Match.NULLS),
    "date": (pa.date32(), Match.EXACT),
    "timestamp": (WALL_CLOCK, Match.EXACT),
    "timestamptz": (INSTANT, Match.EXACT),
}
_ON_FIRST_DAY = "DATE '1970-01-01' + {0}"
# ADBC would flatten it. SQL can raise an error only by way of a cast that fails.
_FLAT = (
    "CASE WHEN array_ndims({{0}}) > 1 THEN ('an array of ' || array_ndims({{0}}) || "
    "' dimensions is not supported')::{0}[] ELSE {{0}}::{0}[] END"
)
_CAST_BY_SERVER: dict[type[t.DataType], str] = {
    **dict.fromkeys([t.FloatType, t.DoubleType], "numeric|decimal|smallint|int|integer|bigint"),
    t.TimestampType: "text|character varying|varchar",
}
_FIRST_DAY = -2_440_588
_TLS_MODES = ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
_LIBPQ_NAMES = {
    "ApplicationName": "application_name",
    "channelBinding": "channel_binding",
    "gssEncMode": "gssencmode",
    "loginTimeout": "connect_timeout",
    "connectTimeout": "connect_timeout",
    **{x: x for x in ("user", "password", "options")},
    **{x: x for x in ("sslcert", "sslkey", "sslpassword", "sslrootcert")},
}
_IDLE = """reWriteBatchedInserts prepareThreshold preparedStatementCacheQueries tcpKeepAlive
    defaultRowFetchSize binaryTransfer stringtype assumeMinServerVersion socketTimeout
    preparedStatementCacheSizeMiB preferQueryMode loggerLevel logUnclosedConnections useUnicode
    characterEncoding rewriteBatchedStatements"""


class PostgreSql(Database):
    title = "PostgreSQL"
    own_types: ClassVar = {
        t.StringType: "TEXT",
        t.BinaryType: "BYTEA",
        t.BooleanType: "BOOLEAN",
        t.ByteType: "SMALLINT",
        t.FloatType: "REAL",
        t.DoubleType: "DOUBLE PRECISION",
        t.TimestampType: "TIMESTAMPTZ",
        t.TimestampNTZType: "TIMESTAMP",
    }
    as_text = _PRINTED
    as_bytes = "convert_to({0}, 'UTF8')"
    contains = "position({1} IN {0}) > 0"
    rows_at_once = 65_536

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        host, port, database = options.server(5432)
        given = {ours: x for name, ours in _LIBPQ_NAMES.items() if (x := options.text(name))}
        given |= {"host": host, "port": str(port), "client_encoding": "UTF8"}
        trusting = options.choice("sslfactory", {"org.postgresql.ssl.NonValidatingFactory": 1}, 0)
        asked = options.text("ssl", "false").lower() != "false"  # it needs no value
        implied = ("require" if trusting else "verify-full") if asked else ""
        if mode := options.choice("sslmode", {x: x for x in _TLS_MODES}, implied):
            given["sslmode"] = mode
        self._uri = f"postgresql:///{quote(database, '')}?{urlencode(given, quote_via=quote)}"
        self._search_path = options.text("currentSchema")
        self._cascade = options.flag("cascadeTruncate")
        options.allow(_IDLE)

    def connect(self) -> Any:
        return library("psycopg", "jdbc").connect(
            self._uri, autocommit=True, prepare_threshold=None
        )

    def settings(self, link: Any) -> list[str]:
        # PostgreSQL takes a bare offset to be west of Greenwich.
        zone = re.sub(r"^([+-])(\d\d):?", lambda x: f"{'+-'[x[1] == '+']}{x[2]}:", self.zone)
        chosen = {
            "TimeZone": zone,
            "search_path": self._search_path,
            "statement_timeout": f"{self.timeout}s" if self.timeout else "",
        }
        calls = [f"set_config('{k}', {self.string(v)}, false)" for k, v in chosen.items() if v]
        return [f"SELECT {', '.join(calls)}"]

    def is_missing_table(self, error: Exception) -> bool:
        return getattr(error, "sqlstate", None) == "42P01"

    def is_taken_name(self, error: Exception) -> bool:
        # If the rival had not yet committed, an index of the catalog is what objects.
        state = getattr(error, "sqlstate", None)
        return state in ("42P07", "42710") or (state == "23505" and "_nsp_index" in str(error))

    def string(self, text: str) -> str:
        return "E" + super().string(text.replace("\\", "\\\\"))

    def blob(self, data: bytes) -> str:
        return f"decode('{data.hex()}', 'hex')"

    def type_name(self, kind: t.DataType) -> str:
        if isinstance(kind, t.ArrayType) and not isinstance(kind.elementType, t.ArrayType):
            return f"{self.type_name(kind.elementType)}[]"
        return super().type_name(kind)

    def describe(self, select: str) -> list[Column]:
        result = self.link.execute(f"{select} LIMIT 0").pgresult
        places = range(result.nfields)
        types = self.link.execute(
            """SELECT format_type(t.oid, c.modifier), coalesce(e.typname, t.typname)::text,
                      e.oid IS NOT NULL, c.modifier
               FROM unnest(%s::oid[], %s::int[]) WITH ORDINALITY AS c (type, modifier, place)
               JOIN pg_type t ON t.oid = c.type LEFT JOIN pg_type e ON e.typarray = t.oid
               ORDER BY c.place""",
            [list(map(result.ftype, places)), list(map(result.fmod, places))],
        )
        return [_column(result.fname(n).decode(), *each) for n, each in enumerate(types)]

    def fetch(
        self, select: str, columns: Sequence[Column], rows: int
    ) -> Iterator[Sequence[pa.Array]]:
        manager = library("adbc_driver_manager", "jdbc")
        enter = self.closing.enter_context
        database = enter(library("adbc_driver_postgresql", "jdbc").connect(self._uri))
        statement = enter(manager.AdbcStatement(enter(manager.AdbcConnection(database))))
        for each in filter(None, [*self.settings(None), self.opening]):
            statement.set_sql_query(each)
            statement.execute_update()
        # ADBC counts a batch in bytes.
        size = min(max(rows * len(columns) * 12, 1 << 16), 16 << 20)
        statement.set_options(**{"adbc.postgresql.batch_size_hint_bytes": str(size)})
        statement.set_sql_query(select)
        for batch in enter(pa.RecordBatchReader.from_stream(statement.execute_query()[0])):
            for column, array in zip(columns, batch.columns):
                _check_finite(column, innermost(array))
            yield batch.columns

    def staged_type(self, native: str, kind: t.DataType) -> str:
        # The server has its own ways to round a float and to print a time.
        takers = _CAST_BY_SERVER.get(type(kind))
        found = takers and re.fullmatch(rf"(?i)({takers})(\([\d,-]+\))?( NOT NULL)?", native)
        return self.type_name(kind) if found else native

    def create_stage(
        self, stage: TableName, types: Mapping[str, str], like: TableName | None
    ) -> list[Column]:
        # With no log it is faster, and is not replicated. A crash empties it, which commit notices.
        self.execute(f"CREATE UNLOGGED TABLE {stage} ({self.definitions(types)})")
        return self.describe(f"SELECT * FROM {stage}")

    def insert(
        self, stage: TableName, columns: Sequence[Column], arrays: Sequence[pa.Array]
    ) -> None:
        data = tsv.lines([tsv.escaped(_spelled(each)) for each in arrays])
        with self.link.cursor().copy(f"COPY {stage} FROM STDIN") as copy:
            copy.write(data)

    def names_beside(self, table: TableName) -> list[str]:
        schema = self.string(table.prefix[:-1]) if table.prefix else "quote_ident(current_schema())"
        where = f"relkind = 'r' AND relnamespace = to_regnamespace({schema})"
        return [name for (name,) in self.execute(f"SELECT relname FROM pg_class WHERE {where}")]

    def emptying(self, table: TableName) -> str:
        # ONLY spares the tables that inherit from it, but a partitioned table refuses the word.
        name = self.string(str(table))
        [(kind,)] = self.execute(f"SELECT relkind FROM pg_class WHERE oid = {name}::regclass")
        return f"TRUNCATE {'' if kind == 'p' else 'ONLY '}{table}{' CASCADE' * self._cascade}"


def _column(name: str, native: str, base: str, is_array: bool, modifier: int) -> Column:
    column = _scalar(name, native, base, modifier)
    if not is_array:
        return column
    if base not in _PLAIN and base != "numeric":
        column = Column(name, native, pa.string())
    return replace(
        column,
        holds=pa.list_(column.holds),
        read_as=t.ArrayType(column.kind),
        match=Match.NULLS,
        fetch=_FLAT.format(base if base in _PLAIN else "text"),
    )


def _scalar(name: str, native: str, base: str, modifier: int) -> Column:
    if base in _PLAIN:
        return Column(name, native, *_PLAIN[base])
    if base == "numeric":  # the server prints one faster than ADBC does
        size = re.search(r"\((\d+),(-?\d+)\)", native)
        types = size and decimal_types(int(size[1]), int(size[2]))
        holds, kind = types or (pa.string(), t.DecimalType(38, 18))
        return Column(name, native, holds, Match.EXACT, "{0}::text", kind)
    if base == "oid":
        return Column(name, native, pa.uint32(), fetch="{0}::int8", read_as=t.DecimalType(20, 0))
    if base == "time":
        clock = t.TimestampNTZType()
        return Column(
            name, native, pa.time64("us"), Match.NULLS, _ON_FIRST_DAY, clock, _ON_FIRST_DAY
        )
    if base == "timetz":
        instant = t.TimestampType()
        return Column(name, native, pa.string(), Match.NULLS, _ON_FIRST_DAY, instant, _ON_FIRST_DAY)
    if base == "bit" and modifier == 1:
        return Column(name, native, pa.bool_(), fetch="{0}::int")
    if base == "bit":
        return Column(name, native, pa.string(), fetch="{0}::text", read_as=t.BinaryType())
    # To PostgreSQL, a row of nulls is null.
    match = Match.NULLS if base in ("uuid", "json", "jsonb") else Match.NEVER
    return Column(name, native, pa.string(), match, _PRINTED)


def _check_finite(column: Column, array: pa.Array) -> None:
    """In ADBC's hands, both infinities wrap round to before any day that PostgreSQL has."""
    if is_date := pa.types.is_date(array.type):
        least = _FIRST_DAY
    elif pa.types.is_timestamp(array.type):
        least = _FIRST_DAY * 86_400_000_000
    else:
        return
    if (pc.min(array.view(pa.int32() if is_date else pa.int64())).as_py() or 0) < least:
        with converting(column.name, "Spark's type", "Replace it in a `query`"):
            raise ValueError("it is infinite, or nearly so")


def _spelled(array: pa.Array) -> pa.Array:
    if pa.types.is_list(array.type):
        return tsv.enclosed(tsv.listed(array, _item), b"{", b"}")
    if pa.types.is_binary(array.type):
        hexes = [x if x is None else f"\\x{x.hex()}" for x in array.to_pylist()]
        return pa.array(hexes, pa.binary())
    return tsv.texts(array)


def _item(array: pa.Array) -> pa.Array:
    safe = pc.replace_substring(pc.replace_substring(_spelled(array), "\\", "\\\\"), '"', '\\"')
    return tsv.enclosed(safe, b'"', b'"')
