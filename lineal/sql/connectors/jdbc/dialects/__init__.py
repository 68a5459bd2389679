"""A module for each database, and the one that a URL means."""

from lineal.sql.connectors.jdbc.database import Database
from lineal.sql.connectors.jdbc.dialects.clickhouse import ClickHouse
from lineal.sql.connectors.jdbc.dialects.mysql import MySql
from lineal.sql.connectors.jdbc.dialects.postgresql import PostgreSql
from lineal.sql.connectors.jdbc.dialects.sqlite import Sqlite
from lineal.sql.connectors.jdbc.options import Options
from lineal.sql.errors import UnsupportedOperationException

_SCHEMES: dict[str, type[Database]] = {
    "postgresql": PostgreSql,
    "mysql": MySql,
    "mariadb": MySql,
    "clickhouse": ClickHouse,
    "ch": ClickHouse,
    "sqlite": Sqlite,
}


def database_for(options: Options) -> Database:
    if options.scheme not in _SCHEMES:
        raise UnsupportedOperationException(
            f"jdbc:{options.scheme} is not supported. These are: {', '.join(_SCHEMES)}"
        )
    return _SCHEMES[options.scheme](options)
