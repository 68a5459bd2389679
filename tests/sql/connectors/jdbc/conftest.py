"""`db` is each database in turn, or those named by `only`. A test has a table name of its own."""

import itertools
from contextlib import ExitStack

import pytest

from lineal.sql.connectors.jdbc.database import TableName
from lineal.sql.connectors.jdbc.dialects import database_for
from lineal.sql.connectors.jdbc.options import Options
from tests.sql.connectors.jdbc import servers

_STARTS = {
    "postgresql": lambda: servers.postgresql("ssl=on", "jit=off"),
    "mariadb": servers.mariadb,
    "clickhouse": servers.clickhouse,
    "chdb": servers.chdb,
}
_URLS = {
    "postgresql": "jdbc:postgresql://127.0.0.1:{0.port}/postgres?sslmode=disable",
    "mariadb": "jdbc:mysql://127.0.0.1:{0.port}/test?useSSL=false",
    "clickhouse": "jdbc:clickhouse://127.0.0.1:{0.port}/default?compress=0",
    "chdb": "jdbc:ch:https://localhost:{0.port}/default?sslrootcert={0.certificate}",
}
_numbers = itertools.count()


class Db:
    def __init__(self, spark, name, home, url):
        self.spark, self.name, self.home, self.url = spark, name, home, url
        self.table = f"t{next(_numbers)}"
        self.account = {"user": "tester", "password": servers.PASSWORD}
        self.is_clickhouse = name in ("clickhouse", "chdb")

    def session(self):
        return database_for(Options({"url": self.url} | self.account)).session()

    def sql(self, *statements):
        """`$t` is the test's table."""
        with self.session() as session:
            return [session.execute(x.replace("$t", self.table)) for x in statements][-1]

    def create(self, columns, values=None):
        if self.name == "sqlite":
            self.home.touch()
        engine = " ENGINE = MergeTree() ORDER BY tuple()" if self.is_clickhouse else ""
        self.sql(f"CREATE TABLE $t ({columns}){engine}")
        if values:
            self.sql(f"INSERT INTO $t VALUES {values}")

    def _options(self, options):
        table = {} if "query" in options else {"dbtable": self.table}
        return {"url": self.url} | self.account | table | options

    def read(self, **options):
        return self.spark.read.format("jdbc").options(**self._options(options)).load()

    def rows(self, **options):
        return sorted(map(tuple, self.read(**options).collect()), key=lambda row: row[:1])

    def write(self, frame, mode=None, **options):
        frame.write.format("jdbc").options(**self._options(options)).save(mode=mode)

    def stages(self):
        with self.session() as session:
            return [x for x in session.names_beside(TableName("", "t")) if "lineal_stage" in x]


@pytest.fixture(scope="package")
def home_of():
    with ExitStack() as stack:
        homes = {}

        def get(name):
            if name not in homes:
                try:
                    homes[name] = stack.enter_context(_STARTS[name]())
                except servers.Missing as missing:
                    pytest.skip(str(missing))
            return homes[name]

        yield get


@pytest.fixture
def db(database, spark, home_of, tmp_path):
    if database == "sqlite":
        return Db(spark, database, tmp_path / "a b.db", f"jdbc:sqlite:{tmp_path}/a b.db")
    home = home_of(database)
    return Db(spark, database, home, _URLS[database].format(home))


@pytest.fixture(params=[*_STARTS, "sqlite"])
def database(request):
    return request.param


@pytest.fixture
def machine_zone(monkeypatch):
    """Sets the zone that the connector takes the driver's machine to be in."""
    return lambda name: monkeypatch.setattr(
        "lineal.sql.connectors.jdbc.database.default_of", lambda key: name
    )
