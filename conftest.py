"""Fixtures for the tests and for the examples in docstrings."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lineal import SparkConf, SparkContext, threads
from lineal.sql import SparkSession
from tests.clusters import Cluster

ROOT = Path(__file__).parent
EXECUTORS = ["local", "dask"]

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

_shared_context = None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """CI installs every outside program, so a skip there hides a test that did not run."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


def pytest_addoption(parser):
    parser.addoption(
        "--executor",
        choices=EXECUTORS,
        default="local",
        help="for the tests that are not marked on_both_executors or local_only",
    )


def pytest_generate_tests(metafunc):
    marked = metafunc.definition.get_closest_marker
    if "executor" in metafunc.fixturenames and marked("on_both_executors"):
        chosen = EXECUTORS[:1] if marked("local_only") else EXECUTORS
        metafunc.parametrize("executor", chosen, scope="module")


@pytest.fixture
def executor(request):
    local = request.node.get_closest_marker("local_only")
    return "local" if local else request.config.getoption("executor")


@pytest.fixture(scope="session")
def cluster_of(tmp_path_factory):
    """A Dask cluster of so many machines, with one core each, which tests share."""
    clusters = {}

    def get(machines):
        if machines not in clusters:
            clusters[machines] = Cluster(tmp_path_factory.mktemp("cluster"), machines)
        return clusters[machines]

    yield get
    _stop_running_context()
    for cluster in clusters.values():
        cluster.close()


@pytest.fixture
def master_for(executor, cluster_of):
    """The settings that stand for a local master on the executor under test."""

    def settings(master):
        sized = re.fullmatch(r"local(?:\[(\d+)(?:,(\d+))?\])?", master)
        if executor == "local" or not sized:
            return {"spark.master": master}
        workers, attempts = map(int, sized.groups("1"))
        return {"spark.master": cluster_of(workers).master, "spark.task.maxFailures": attempts}

    return settings


@pytest.fixture
def sc(master_for):
    """A context that many tests share."""
    global _shared_context
    settings, running = master_for("local[2]"), SparkContext._active_spark_context
    if not (running and running is _shared_context and running.master == settings["spark.master"]):
        _shared_context = _start_context(settings)
    threads.local.properties = {}
    return _shared_context


@pytest.fixture
def spark(sc, tmp_path, monkeypatch):
    """A session with no views, tables, settings or cached queries, on the shared context."""
    monkeypatch.chdir(tmp_path)  # which holds the warehouse
    session = SparkSession(sc)
    yield session
    SparkSession._active = None


@pytest.fixture
def make_context(master_for):
    """Starts a context of the test's own."""
    yield lambda master="local[2]", conf=None: _start_context(master_for(master) | (conf or {}))
    _stop_running_context()


def _start_context(settings):
    _stop_running_context()
    return SparkContext(appName="tests", conf=SparkConf().setAll(settings.items()))


def _stop_running_context():
    if context := SparkContext._active_spark_context:
        context.stop()


@pytest.fixture(autouse=True)
def _docstring_examples(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        doctest_namespace["sc"] = request.getfixturevalue("sc")
        doctest_namespace["spark"] = request.getfixturevalue("spark")


@pytest.fixture
def run_script(tmp_path):
    """Runs source as a script in a new interpreter. `via` goes before the script's name."""

    def run(source, *args, check=True, via=(), env=None, **options):
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        done = subprocess.run(
            [sys.executable, *via, script, *map(str, args)],
            capture_output=True,
            text=True,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
            **{"cwd": tmp_path} | options,
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    return run


@pytest.fixture
def pyspark_directory():
    spec = importlib.util.find_spec("pyspark")
    if spec is None:
        pytest.skip("PySpark is not installed")
    return Path(spec.origin).parent


@pytest.fixture
def run_on_pyspark(run_script, pyspark_directory):
    if not shutil.which("java"):
        pytest.skip("Java is not installed, and real PySpark needs it")
    env = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable, "PYTHONHASHSEED": "0"}
    return lambda source, *args, **options: run_script(source, *args, env=env, **options)


@pytest.fixture
def shared():
    if not (path := ROOT.parent / "shared").is_dir():
        pytest.skip("there is no ../shared directory of outside cases")
    return path
