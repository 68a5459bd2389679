"""lineal as a user gets it: in a clean environment, outside the checkout, without PySpark."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

SUITE = """
from pyspark.sql import SparkSession

def double(n):
    return 2 * n

def test_it():
    sc = SparkSession.builder.getOrCreate().sparkContext
    assert sc.range(3).map(double).collect() == [0, 2, 4]
"""


@pytest.mark.timeout(600)
@pytest.mark.parametrize("how", ["wheel", "git"])
def test_an_installed_lineal_counts_words(tmp_path, how):
    if not (shutil.which("git") and (ROOT / ".git").exists()):
        pytest.skip("this needs git and a git checkout")
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(sys.executable, "-m", "venv", "--without-pip", "clean")
    python, lineal = tmp_path / "clean/bin/python", tmp_path / "clean/bin/lineal"
    package = f"git+file://{ROOT}"
    if how == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", package)
        [package] = tmp_path.glob("lineal-*.whl")
    run(sys.executable, "-m", "pip", "--python", python, "install", package, "pytest")

    (tmp_path / "book.txt").write_text("to be or not to be\nto do\n")
    script = (ROOT / "README.md").read_text().split("```python\n")[1].split("```")[0]
    (tmp_path / "count.py").write_text(script)
    assert "[('to', 3), ('be', 2), " in run(python, "count.py")
    (tmp_path / "count.py").write_text(script.replace("from lineal", "from pyspark"))
    assert "[('to', 3), ('be', 2), " in run(lineal, "run", "count.py")
    (tmp_path / "test_suite.py").write_text(SUITE)
    assert "1 passed" in run(python, "-m", "pytest", "--lineal", "test_suite.py")
    [site] = tmp_path.glob("clean/lib/*/site-packages")
    assert (site / "lineal/py.typed").exists()
    assert {"base.html", "live.js"} <= {each.name for each in site.glob("lineal/ui/*/*")}
    assert not list(site.glob("pyspark*"))
