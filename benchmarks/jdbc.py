"""Reading a PostgreSQL table into Arrow: lineal, and each Python library by itself.

python -m benchmarks.jdbc [ROWS [ROUNDS]]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import adbc_driver_postgresql.dbapi as adbc
import connectorx
import psycopg
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.harness import CORES, check_equal, print_header, print_row
from lineal.sql import SparkSession
from tests.sql.connectors.jdbc.servers import PASSWORD, postgresql

SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "shop": pa.int32(),
        "weight": pa.float64(),
        "price": pa.decimal128(12, 2),
        "name": pa.string(),
        "sold": pa.timestamp("us", "UTC"),
    }
)
CREATE = """
CREATE UNLOGGED TABLE sales AS
SELECT n::int8 AS id, nullif(n % 1000, 7) AS shop, n / 8::float8 AS weight,
       (n % 100000 * 0.01)::numeric(12, 2) AS price, 'item ' || n AS name,
       to_timestamp(1600000000 + n) AS sold
FROM (SELECT generate_series(0, {} - 1) AS n) AS numbers"""


def address(port):
    return f"postgresql://tester:{quote(PASSWORD)}@127.0.0.1:{port}/postgres"


def in_threads(read, rows, parts):
    step = rows // parts
    tests = [f"WHERE id >= {n * step} AND id < {(n + 1) * step}" for n in range(parts - 1)]
    tests += [f"WHERE id >= {(parts - 1) * step}" if tests else ""]
    with ThreadPoolExecutor(parts) as pool:
        return pa.concat_tables(pool.map(read, [f"SELECT * FROM sales {each}" for each in tests]))


def with_adbc(port, rows, parts):
    def read(query):
        with adbc.connect(address(port)) as link, link.cursor() as cursor:
            cursor.execute(query)
            return cursor.fetch_arrow_table()

    return in_threads(read, rows, parts)


def with_psycopg(port, rows, parts):
    """By COPY and Arrow's parser, which makes no Python object of a value."""

    def read(query):
        data = bytearray()
        with (
            psycopg.connect(address(port)) as link,
            link.cursor().copy(f"COPY ({query}) TO STDOUT (FORMAT csv, HEADER)") as copy,
        ):
            for line in copy:
                data += line
        types = csv.ConvertOptions(column_types=SCHEMA)
        return csv.read_csv(pa.py_buffer(data), convert_options=types)

    return in_threads(read, rows, parts)


def with_connectorx(port, rows, parts):
    ranges = {"partition_on": "id", "partition_range": (0, rows), "partition_num": parts}
    return connectorx.read_sql(
        address(port), "SELECT * FROM sales", return_type="arrow", **(ranges if parts > 1 else {})
    )


def with_lineal(port, rows, parts):
    url = f"jdbc:postgresql://127.0.0.1:{port}/postgres"
    account = {"user": "tester", "password": PASSWORD}
    reader = SparkSession.active().read
    return reader.jdbc(url, "sales", "id", 0, rows, parts, properties=account).toArrow()


def in_order(table):
    """Not timed, although ADBC gives decimals as text."""
    if isinstance(table["price"].type, pa.BaseExtensionType):
        table = table.set_column(3, "price", table["price"].cast(pa.string()))
    table = table.cast(SCHEMA)
    is_sorted = pc.all(pc.less(table["id"][:-1], table["id"][1:])).as_py()
    return table if is_sorted else table.sort_by("id")


def measure(port, rows, parts, rounds):
    """The least time of each. A library that is far behind the others runs only once."""
    readers = {"lineal": with_lineal, "ADBC": with_adbc, "connectorx": with_connectorx}
    readers["psycopg"] = with_psycopg
    times, expected = {}, None
    for turn in range(rounds):
        for name, read in readers.items():
            if turn and name != "lineal" and times[name] > 1.25 * fastest_library(times):
                continue
            start = time.perf_counter()
            table = read(port, rows, parts)
            times[name] = min(times.get(name, 1e9), time.perf_counter() - start)
            if not turn:
                table = in_order(table)
                expected = table if expected is None else expected
                check_equal(name, (len(table), table.equals(expected)), (rows, True))
            del table
    return times


def fastest_library(times):
    return min(seconds for name, seconds in times.items() if name != "lineal")


def main(rows=5_000_000, rounds=2):
    builder = SparkSession.builder.master(f"local[{CORES}]").config("spark.ui.enabled", "false")
    builder = builder.config("spark.ui.showConsoleProgress", "false")
    with postgresql("autovacuum=off", "shared_buffers=1GB") as home, builder.getOrCreate():
        with psycopg.connect(address(home.port), autocommit=True) as link:
            link.execute(CREATE.format(0))
            with_lineal(home.port, CORES, CORES)  # so that the workers' imports are not timed
            link.execute("DROP TABLE sales")
            link.execute(CREATE.format(rows))
            link.execute("VACUUM (FREEZE, ANALYZE) sales")
        print_header("Partitions", "lineal", "ADBC", "connectorx", "psycopg", "lineal / fastest")
        for parts in (1, max(CORES, 2)):
            times = measure(home.port, rows, parts, rounds)
            ratio = times["lineal"] / fastest_library(times)
            print_row(parts, *(f"{each:.2f} s" for each in times.values()), f"{ratio:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
