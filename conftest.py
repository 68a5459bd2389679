"""Fixtures for the tests and for the examples in docstrings."""

import importlib.util
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from lineal import SparkConf, SparkContext, threads
from lineal.sql import SparkSession

ROOT = Path(__file__).parent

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


@pytest.fixture
def sc():
    """A context that many tests share."""
    global _shared_context
    if SparkContext._active_spark_context is not _shared_context or _shared_context is None:
        _stop_running_context()
        _shared_context = SparkContext("local[2]", "tests")
    threads.local.properties = {}
    return _shared_context


@pytest.fixture
def spark(sc):
    """A session with no views, settings or cached queries, on the shared context."""
    session = SparkSession(sc)
    yield session
    SparkSession._active = None


@pytest.fixture
def make_context():
    """Starts a context of the test's own."""

    def make(master="local[2]", conf=None):
        _stop_running_context()
        return SparkContext(master, "tests", conf=SparkConf().setAll((conf or {}).items()))

    yield make
    _stop_running_context()


def _stop_running_context():
    if context := SparkContext._active_spark_context:
        context.stop()


@pytest.fixture(autouse=True)
def _docstring_examples(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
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
