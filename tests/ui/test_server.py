import socket
import sys
from contextlib import closing
from urllib.parse import urlsplit

import psutil
import pytest

from lineal.errors import UnsupportedError
from lineal.extras import require_extra
from tests.ui.looking import get


def test_a_request_needs_the_token_and_a_local_host_name(watched):
    url = watched().uiWebUrl
    origin, _, token = url.rpartition("/")
    status, _, headers = get(url)
    assert status == 200
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert headers["Referrer-Policy"] == "no-referrer"
    for path in ("", "jobs", "static/page.css", token[:-1], f"{token}0/jobs", "%C3%A9/jobs"):
        status, body, _ = get(f"{origin}/{path}")
        assert (status, token in body) == (403, False)
    hosts = {"localhost:9": 200, "example.test": 403, "127.0.0.1.example.test": 403, "": 403}
    assert {host: get(url, Host=host)[0] for host in hosts} == hosts
    for path in ("jobs/7", "stages/7", "sql/7", "nothing", "static/../app.py"):
        assert get(f"{url}/{path}")[0] == 404
    assert get(f"{url}/jobs?page=x")[0] == get(f"{url}/jobs?page=-4")[0] == 200


def test_it_takes_the_next_free_port_on_loopback_until_the_context_stops(watched):
    def listening():
        connections = psutil.Process().net_connections()
        return {tuple(each.laddr) for each in connections if each.status == "LISTEN"}

    with closing(socket.create_server(("127.0.0.1", 0))) as taken:
        sc = watched({"spark.ui.port": (first := taken.getsockname()[1])})
        before = listening()
        port = urlsplit(url := sc.uiWebUrl).port
        assert (port > first, sc.uiWebUrl, get(url)[0]) == (True, url, 200)
        assert listening() - before == {("127.0.0.1", port)}
        sc.stop()
        assert listening() <= before
        assert sc.uiWebUrl is None


def test_a_late_start_knows_the_workers_and_the_cache(make_context):
    sc = make_context(conf={"spark.ui.port": 0})
    rdd = sc.range(9, numSlices=3).setName("early").cache()
    rdd.count()
    assert "3/3" in get(f"{sc.uiWebUrl}/storage")[1]
    assert str(sc._engine.pool.pids()[0]) in get(f"{sc.uiWebUrl}/workers")[1]


def test_it_can_be_turned_off(make_context):
    assert make_context(conf={"spark.ui.enabled": "false"}).uiWebUrl is None


@pytest.mark.parametrize(
    "setting",
    [
        {"spark.ui.enabled": "yes"},
        {"spark.ui.port": 70000},
        {"spark.ui.retainedTasks": 0},
        {"spark.redaction.regex": "("},
        {"spark.eventLog.dir": "hdfs://logs"},
    ],
)
def test_a_wrong_setting_is_named(watched, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        watched(setting)


def test_without_the_extra_the_error_gives_the_command(sc, monkeypatch):
    monkeypatch.setitem(sys.modules, "fast_sugiyama", None)
    require_extra.cache_clear()
    rdd = sc.range(1)
    for use in (lambda: sc.uiWebUrl, rdd.toSVG):
        with pytest.raises(UnsupportedError, match=r"pip install '\.\[ui\]'"):
            use()
    assert rdd._repr_svg_() is None
    assert rdd.toDot().startswith("digraph")


def test_run_with_ui_prints_the_address(run_script):
    source = """
    from pyspark import SparkContext
    from tests.ui.looking import get
    sc = SparkContext("local")
    sc.range(3).count()
    print(sc.uiWebUrl, "count at script.py:5" in get(sc.uiWebUrl)[1])
    """
    done = run_script(source, via=["-m", "lineal", "run", "--ui", "-c", "spark.ui.port=0"])
    url, shown = done.stdout.split()
    assert (done.stderr, shown) == (f"lineal's web UI is at {url}\n", "True")
