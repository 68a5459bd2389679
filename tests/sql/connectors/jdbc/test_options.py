import sys
import traceback
from urllib.parse import quote

import pytest

from lineal.errors import LinealError, UnsupportedError
from lineal.sql import SparkSession
from lineal.sql.errors import QueryExecutionException
from tests.sql.connectors.jdbc.choosing import cases, only
from tests.sql.connectors.jdbc.servers import PASSWORD, free_port

SECRET = "hunter2x"


def all_of(error, seen=()):
    """Its text, and that of all it is chained to, whether a traceback would show that or not."""
    if error is None or error in seen:
        return ""
    own = "".join(traceback.format_exception(error)) + repr(error)
    return own + "".join(all_of(x, (*seen, error)) for x in (error.__cause__, error.__context__))


@pytest.mark.parametrize(
    "url, message",
    [
        ("postgresql://me:{0}@127.0.0.1:{1}/d", "`url` is needed"),
        ("jdbc:postgresql://me:{0}@127.0.0.1:{1}/d", "with one host"),
        ("jdbc:mysql://127.0.0.1:{1}/d;password={0}", "with one host"),
        ("jdbc:sqlserver://127.0.0.1:{1};password={0}", "not supported"),
        ("jdbc:mysql://127.0.0.1:{1}/d?password=a&{0}", "after the password"),
        ("jdbc:mysql://127.0.0.1:{1}/d?trustCertificateKeyStorePassword={0}", "keystorepassword"),
        ("jdbc:mysql://127.0.0.1:{1}/d?sslMode={0}", "can only be"),
        ("jdbc:clickhouse://127.0.0.1:{1}/d?sslmode=strict", "`sslmode` is not supported"),
        ("jdbc:postgresql://127.0.0.1:{1}/d?sslfactory=my.Factory", "can only be"),
        ("jdbc:postgresql://127.0.0.1:{1}/d?password={0}", "refused"),
        ("jdbc:mariadb://127.0.0.1:{1}/d?password={0}", "refused"),
        ("jdbc:clickhouse://127.0.0.1:{1}/d?password={0}", "refused"),
        ("jdbc:mysql://127.0.0.1:{1}/d?password={0}&PASSWORD=b", "two different values"),
        ("jdbc:mysql://127.0.0.1:{1}/d?sslMode=REQUIRED&serverSslCert=a.pem", "checks the server"),
        ("jdbc:mysql://127.0.0.1:{1}/d?sslMode=PREFERRED&requireSSL=true", "weaker"),
        ("jdbc:mysql://127.0.0.1:{1}/d?sslMode=REQUIRED&verifyServerCertificate=true", "weaker"),
        ("jdbc:sqlite::memory:", "only as a file"),
    ],
)
def test_a_url_that_fails_is_not_quoted(spark, url, message):
    with pytest.raises(LinealError, match=message) as caught:
        spark.read.jdbc(url.format(SECRET, free_port()), "t")
    assert SECRET not in all_of(caught.value)


@only("postgresql", "mariadb", "clickhouse")
def test_a_password_that_a_server_repeats_is_hidden(db):
    for options in ({"user": SECRET}, {"query": f"SELECT {SECRET}", "sslpassword": SECRET}):
        with pytest.raises(LinealError) as caught:
            db.read(**options, password=SECRET)
        assert SECRET not in all_of(caught.value)


@only("postgresql")
def test_no_plan_or_event_log_has_the_password(db, make_context, tmp_path, capfd):
    conf = {"spark.eventLog.enabled": "true", "spark.eventLog.dir": str(tmp_path)}
    db.spark = SparkSession(context := make_context(conf=conf))
    db.url, db.account = f"{db.url}&user=tester&password={quote(PASSWORD)}", {}
    db.write(db.spark.range(3))
    options = f'url "{db.url}", dbtable "{db.table}", password "{PASSWORD}"'
    db.spark.sql(f"CREATE TEMPORARY VIEW v USING jdbc OPTIONS ({options})")
    for frame in (db.read(), db.spark.table("v")):
        assert frame.where("id > 0").count() == 2
        frame.explain(True)
        print(frame, frame.rdd.toDebugString())
    with pytest.raises(QueryExecutionException, match=r'"\*{5} *"') as caught:  # in a task
        db.rows(query=f"SELECT ($${PASSWORD}$$ || repeat(' ', id::int))::int FROM {db.table}")
    context.stop()
    logs = [path.read_text() for path in tmp_path.rglob("*") if path.is_file()]
    assert logs
    assert "pa55" not in "".join([*logs, *capfd.readouterr(), all_of(caught.value)])


@cases(
    "parameters, outcome",
    postgresql=[
        ("127.0.0.1?sslmode=require", True),
        ("127.0.0.1?sslmode=disable", False),
        ("localhost?ssl=true&sslrootcert={0}", True),
        ("127.0.0.1?ssl=true&sslrootcert={0}", "does not match"),
        ("localhost?ssl", "root certificate"),
    ],
    mariadb=[
        ("127.0.0.1?sslMode=REQUIRED", True),
        ("127.0.0.1?", True),
        ("127.0.0.1?useSSL=false", False),
        ("127.0.0.1?sslMode=VERIFY_CA&serverSslCert={0}", True),
        ("localhost?sslMode=verify-full&serverSslCert={0}", True),
        ("127.0.0.1?sslMode=VERIFY_IDENTITY&serverSslCert={0}", "mismatch"),
        ("127.0.0.1?useSSL=true&verifyServerCertificate=true", "self.signed"),
    ],
    chdb=[("127.0.0.1?ssl=true", "self.signed"), ("127.0.0.1?ssl=true&sslmode=none", True)],
    clickhouse=[("127.0.0.1?ssl=true&sslmode=none&socket_timeout=300", "SSL|timed out")],
)
def test_tls_is_as_the_url_says(db, parameters, outcome):
    host, rest = parameters.format(db.home.certificate).split("?")
    scheme, query = {
        "postgresql": ("postgresql://{}/postgres", "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"),
        "mariadb": ("mysql://{}", "SELECT variable_value <> '' AS x FROM information_schema.session_status WHERE variable_name = 'Ssl_cipher'"),
    }.get(db.name, ("clickhouse://{}", "SELECT 1 AS x"))  # fmt: skip
    db.url = f"jdbc:{scheme.format(f'{host}:{db.home.port}')}?{rest}"
    if isinstance(outcome, bool):
        assert db.rows(query=query) == [(outcome,)]
    else:
        with pytest.raises(QueryExecutionException, match=outcome):
            db.rows(query=query)


@pytest.mark.parametrize("scheme, module", [("postgresql", "psycopg"), ("mysql", "pymysql")])
def test_a_missing_driver_names_the_extra(spark, monkeypatch, scheme, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(UnsupportedError, match=r"pip install '\.\[jdbc\]'"):
        spark.read.jdbc(f"jdbc:{scheme}://127.0.0.1:{free_port()}/d", "t")


@pytest.mark.parametrize(
    "statement",
    [
        "CREATE TABLE t USING jdbc OPTIONS (password 'hunter2') garbage",
        "CREATE TEMPORARY VIEW v USING jdbc OPTIONS (password 'hunter2)",
        "CREATE TEMPORARY VIEW v USING jdbc OPTIONS (url 'jdbc:mysql://me:hunter2@db' x y)",
        "EXPLAIN CREATE TABLE t USING jdbc OPTIONS (password 'hunter2')",
    ],
)
def test_a_statement_that_is_refused_does_not_repeat_its_password(spark, caplog, statement):
    with pytest.raises(Exception, match="seems to hold a password") as caught:
        spark.sql(statement)
    assert "hunter2" not in f"{caught.value} {caught.value.__context__} {caplog.text}"
