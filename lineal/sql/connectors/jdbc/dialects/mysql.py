"""MySQL and MariaDB, through PyMySQL. Values arrive as text, which Arrow parses."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.compute as pc

from lineal.extras import library
from lineal.sql.connectors.jdbc.columns import Column, Match, decimal_types
from lineal.sql.connectors.jdbc.database import (
    RenamingDatabase,
    TableName,
    in_batches,
    unquoted,
)
from lineal.sql.connectors.jdbc.dialects.tls import Check, Tls
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.connectors.jdbc.values import as_java_sends, converted
from lineal.sql.errors import IllegalArgumentException, UnsupportedOperationException
from lineal.types import datatypes as t
from lineal.types.arrow import INSTANT, WALL_CLOCK
from lineal.types.zones import parse_zone

# Signed and unsigned, by the protocol's names.
_INTEGERS = {
    "TINY": (pa.int8(), pa.uint8()),
    "SHORT": (pa.int16(), pa.uint16()),
    "INT24": (pa.int32(), pa.int32()),
    "LONG": (pa.int32(), pa.uint32()),
    "LONGLONG": (pa.int64(), pa.uint64()),
}
_UNSIGNED, _ENUM_OR_SET, _BINARY_CHARSET = 32, 256 | 2048, 63
_NO_SUCH_TABLE, _TABLE_EXISTS = 1146, 1050
# A TIMESTAMP prints in the session's zone, where an hour may come twice.
_IN_UTC = "CONCAT(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL UNIX_TIMESTAMP({0}) SECOND, 'Z')"
_ON_FIRST_DAY = "TIMESTAMP('1970-01-01', {0})"
_TLS_MODES: dict[str, Check | bool] = {
    "DISABLED": False,
    "PREFERRED": True,
    "REQUIRED": Check.NOTHING,
    "VERIFY_CA": Check.CERTIFICATE,
    "VERIFY_IDENTITY": Check.NAME,
    "disable": False,
    "trust": Check.NOTHING,
    "verify-ca": Check.CERTIFICATE,
    "verify-full": Check.NAME,
}
_IDLE = """rewriteBatchedStatements useServerPrepStmts cachePrepStmts prepStmtCacheSize useUnicode
    prepStmtCacheSqlLimit useCursorFetch defaultFetchSize autoReconnect tcpKeepAlive useCompression
    useLegacyDatetimeCode useJDBCCompliantTimezoneShift permitMysqlScheme allowMultiQueries
    cascadeTruncate failOverReadOnly maxReconnects useBulkStmts useLocalSessionState
    nullCatalogMeansCurrent nullDatabaseMeansCurrent useInformationSchema useAffectedRows"""


class MySql(RenamingDatabase):
    title = "MySQL"
    own_types: ClassVar = {
        t.StringType: "LONGTEXT",
        t.BinaryType: "LONGBLOB",
        t.BooleanType: "BIT(1)",
        t.FloatType: "FLOAT",
        t.DoubleType: "DOUBLE",
        t.TimestampType: "TIMESTAMP(6)",
        t.TimestampNTZType: "DATETIME(6)",
    }
    as_text = "CAST({0} AS CHAR)"
    as_bytes = "CAST(CONVERT({0} USING utf8mb4) AS BINARY)"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        host, port, database = options.server(3306)
        self._arguments = {
            "host": host,
            "port": port,
            "database": database or None,
            "user": options.text("user") or None,
            "password": options.text("password").encode(),
            "connect_timeout": options.number("connectTimeout") / 1000 or 30,
            "read_timeout": options.number("socketTimeout") / 1000 or None,
        }
        self._tls = _tls(options)
        if not options.flag("allowPublicKeyRetrieval", True) and not isinstance(self._tls, Tls):
            raise UnsupportedOperationException("allowPublicKeyRetrieval=false needs TLS required")
        self._tiny_is_flag = options.flag("tinyInt1isBit", True)
        self._year_is_date = options.flag("yearIsDateType", True)
        zeros = {"exception": False, "convertToNull": True, "CONVERT_TO_NULL": True}
        self._zero_is_null = options.choice("zeroDateTimeBehavior", zeros, False)
        options.choice("characterEncoding", dict.fromkeys(["UTF-8", "utf8", "utf8mb4"]), None)
        zone = options.text("connectionTimeZone", options.text("serverTimezone", "LOCAL"))
        if zone != "LOCAL":
            self.zone = _checked_zone(zone)
        options.allow(_IDLE)

    def connect(self) -> Any:
        pymysql, tls = library("pymysql", "jdbc"), self._tls
        secure = {"ssl": tls.context()} if isinstance(tls, Tls) else {"ssl_disabled": not tls}
        encoders = pymysql.converters.encoders  # and no decoders
        return pymysql.connect(
            **self._arguments, **secure, charset="utf8mb4", autocommit=True, conv=encoders
        )

    def settings(self, link: Any) -> list[str]:
        # Unless it is strict, the server cuts a value to fit.
        chosen = ["sql_mode = CONCAT_WS(',', NULLIF(@@sql_mode, ''), 'STRICT_ALL_TABLES')"]
        if self.timeout and "MariaDB" in link.get_server_info():
            chosen.append(f"max_statement_time = {self.timeout}")
        elif self.timeout:
            chosen.append(f"max_execution_time = {self.timeout * 1000}")
        # The server gives up on a reader that is busy with the rows that it has.
        return [f"SET {', '.join(chosen)}, net_write_timeout = 86400"]

    def is_missing_table(self, error: Exception) -> bool:
        return error.args[:1] == (_NO_SUCH_TABLE,)

    def is_taken_name(self, error: Exception) -> bool:
        return error.args[:1] == (_TABLE_EXISTS,)

    def string(self, text: str) -> str:
        # What a backslash means depends on the session.
        return f"_utf8mb4 {self.blob(text.encode())}" if "\\" in text else super().string(text)

    def literal(self, value: Any, column: Column) -> str:
        plain = value.replace(tzinfo=None) if isinstance(value, datetime) else value
        return super().literal(plain, column)

    def column_type(self, field: t.StructField, table_options: str) -> str:
        # In old servers, a TIMESTAMP takes no null unless it says so.
        return super().column_type(field, table_options) + (" NULL" if field.nullable else "")

    def describe(self, select: str) -> list[Column]:
        codes = vars(library("pymysql", "jdbc").constants.FIELD_TYPE)
        names = {code: name for name, code in codes.items() if name.isupper() and name != "CHAR"}
        cursor = self.link.cursor()
        cursor.execute(f"{select} LIMIT 0")
        # `description` lacks the sign and the character set.
        return [self._column(each, names[each.type_code]) for each in cursor._result.fields]

    def _column(self, field: Any, code: str) -> Column:
        name, unsigned = field.name, bool(field.flags & _UNSIGNED)
        if field.length == 1 and (code == "BIT" or (code == "TINY" and self._tiny_is_flag)):
            return Column(name, "BOOLEAN", pa.int16(), fetch="{0} + 0", read_as=t.BooleanType())
        if code in _INTEGERS:
            holds = _INTEGERS[code][unsigned]
            return Column(name, str(holds), holds, Match.EXACT)
        if code in ("FLOAT", "DOUBLE"):  # a FLOAT would print only six digits
            holds = pa.float32() if code == "FLOAT" else pa.float64()
            return Column(name, code, holds, Match.NEAR, "{0} + 0e0", compared="({0} + 0e0)")
        if code.endswith("DECIMAL"):
            precision = max(field.length - bool(field.scale) - (not unsigned), 1)
            holds, kind = decimal_types(precision, field.scale)
            # The server may compare a computed one by more digits than it prints.
            match = Match.EXACT if field.org_table and field.db else Match.NULLS
            return Column(name, f"DECIMAL({precision},{field.scale})", holds, match, read_as=kind)
        if code in ("DATE", "DATETIME", "TIMESTAMP", "TIME", "YEAR"):
            return self._temporal(name, code)
        if field.charsetnr == _BINARY_CHARSET and code not in ("JSON", "NULL"):
            return Column(name, code, pa.binary())
        # MariaDB calls a UUID a STRING, as it does a CHAR.
        is_text = code not in ("JSON", "NULL", "STRING") and not field.flags & _ENUM_OR_SET
        return Column(name, code, pa.string(), Match.TEXT if is_text else Match.NULLS)

    def _temporal(self, name: str, code: str) -> Column:
        if code == "TIME":
            clock = t.TimestampNTZType()
            return Column(
                name, code, pa.time64("us"), Match.NULLS, _ON_FIRST_DAY, clock, _ON_FIRST_DAY
            )
        if code == "YEAR" and not self._year_is_date:
            return Column(name, code, pa.int16(), fetch="{0} + 0")
        if code == "YEAR":
            first = "CONCAT({0}, '-01-01')"
            return Column(name, code, pa.int16(), Match.NULLS, first, t.DateType(), first)
        holds, match, fetch = {
            "DATE": (pa.date32(), Match.EXACT, "{0}"),
            "DATETIME": (WALL_CLOCK, Match.EXACT, "{0}"),
            "TIMESTAMP": (INSTANT, Match.NEAR, _IN_UTC),
        }[code]
        zero, match = ("NULL", Match.NEVER) if self._zero_is_null else ("'0000-00-00'", match)
        return Column(name, code, holds, match, f"IF({{0}} + 0 = 0, {zero}, {fetch})")

    def fetch(
        self, select: str, columns: Sequence[Column], rows: int
    ) -> Iterator[Sequence[pa.Array]]:
        cursor = self.link.cursor(library("pymysql", "jdbc").cursors.SSCursor)
        cursor.execute(select)
        try:
            yield from in_batches(cursor, rows, lambda x: [pa.array(y, pa.binary()) for y in x])
        finally:
            cursor._result.unbuffered_active = False  # or else PyMySQL would read to the end

    def for_text(self, array: pa.Array) -> pa.Array:
        if not pa.types.is_timestamp(array.type):
            return as_java_sends(array)
        clocks = converted(array, WALL_CLOCK, parse_zone(self.zone)).cast(pa.string())
        return pc.replace_substring_regex(clocks, r"\.?0*$", "")

    def create_stage(
        self, stage: TableName, types: Mapping[str, str], like: TableName | None
    ) -> list[Column]:
        if like is None:
            self.execute(f"CREATE TABLE {stage} ({self.definitions(types)}) CHARSET utf8mb4")
        else:
            *names, last = types
            # The outer join lets each column be null, as one that numbers itself may be.
            self.execute(
                f"CREATE TABLE {stage} SELECT {', '.join(f't.{self.quote(x)}' for x in names)}, "
                f"{2**62} AS {last} FROM (SELECT 1) AS one LEFT JOIN {like} AS t ON FALSE LIMIT 0"
            )
        return self.describe(f"SELECT * FROM {stage}")

    def insert(
        self, stage: TableName, columns: Sequence[Column], arrays: Sequence[pa.Array]
    ) -> None:
        self.execute("SET time_zone = '+00:00'")
        rows = list(zip(*(_plain(each).to_pylist() for each in arrays)))
        table, places = str(stage).replace("%", "%%"), ", ".join(["%s"] * len(arrays))
        self.link.cursor().executemany(f"INSERT INTO {table} VALUES ({places})", rows)

    def names_beside(self, table: TableName) -> list[str]:
        where = f"table_schema = {self.schema_of(table)}"
        found = self.execute(f"SELECT table_name FROM information_schema.tables WHERE {where}")
        return [name for (name,) in found]

    def check_replaceable(self, table: TableName, truncate: bool) -> None:
        schema, name = self.schema_of(table), self.string(unquoted(table.last))
        engines = self.execute(
            "SELECT e.transactions FROM information_schema.tables t JOIN information_schema.engines"
            f" e ON e.engine = t.engine WHERE t.table_schema = {schema} AND t.table_name = {name}"
        )
        referrers = self.execute(
            "SELECT table_name FROM information_schema.referential_constraints WHERE "
            f"unique_constraint_schema = {schema} AND referenced_table_name = {name} "
            f"AND NOT (constraint_schema = {schema} AND table_name = {name})"
        )
        if not engines or referrers:
            why = (
                f"a foreign key of {referrers[0][0]} refers to it" if referrers else "it is a view"
            )
            raise UnsupportedOperationException(f"{table} cannot be overwritten: {why}")
        if truncate and engines[0][0] != "YES":
            raise UnsupportedOperationException(
                f"The engine of {table} has no transactions, which `truncate` needs"
            )


def _plain(array: pa.Array) -> pa.Array:
    if pa.types.is_timestamp(array.type):
        array = array.cast(WALL_CLOCK)
    return array.cast(pa.string()) if pa.types.is_temporal(array.type) else array


def _checked_zone(name: str) -> str:
    try:
        parse_zone(name)
    except ValueError:
        raise IllegalArgumentException(
            "The option `connectionTimeZone` or `serverTimezone` must name a time zone"
        ) from None
    return name


def _tls(options: Options) -> Tls | bool:
    """True is for TLS only if the server offers it."""
    authority = options.text("serverSslCert")
    used = options.choice("useSSL", {"true": True, "false": False}, None)
    # MariaDB's Java driver checks the server unless told not to, and MySQL's only if told to.
    strict = options.scheme == "mariadb" or bool(authority)
    trusted = options.flag("trustServerCertificate", not strict)
    verified = options.flag("verifyServerCertificate")
    named = not options.flag("disableSslHostnameVerification", trusted)
    check = Check.NAME if named else Check.CERTIFICATE if verified or not trusted else Check.NOTHING
    insisted = options.flag("requireSSL")
    required = insisted or used or (used is None and (verified or authority))
    mode = options.choice("sslMode", _TLS_MODES, check if required else used is None)
    if authority and mode not in (Check.CERTIFICATE, Check.NAME):
        raise IllegalArgumentException("`serverSslCert` needs an `sslMode` that checks the server")
    unchecked = verified and required and mode not in (Check.CERTIFICATE, Check.NAME)
    if unchecked or (insisted and isinstance(mode, bool)):
        raise IllegalArgumentException(
            "`sslMode` is weaker than `requireSSL` or `verifyServerCertificate` asks. Give only one"
        )
    return mode if isinstance(mode, bool) else Tls(mode, authority)
