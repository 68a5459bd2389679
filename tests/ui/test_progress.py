"""The bar in a real terminal, and the bar and the picture in a real Jupyter kernel."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

SLOW = """
import sys, time
from lineal import SparkConf, SparkContext

def work(n):
    time.sleep(1.1 * n)
    print("task", n)

sc = SparkContext("local[2]", conf=SparkConf().set("spark.ui.showConsoleProgress", sys.argv[1]))
sc.range(2).foreach(work)
print([name for name in sys.modules if name.startswith(("lineal.ui", "flask"))], "tqdm" in sys.modules)
"""  # noqa: E501


def in_terminal(tmp_path, *arguments):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    (script := tmp_path / "slow.py").write_text(SLOW)
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    with subprocess.Popen([sys.executable, script, *arguments], stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # which is how a terminal ends
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    return shown.decode()


def test_a_terminal_gets_a_bar_that_makes_way_and_goes(tmp_path):
    shown = in_terminal(tmp_path, "true")
    assert re.search(r"Stage 0: foreach at slow.py:10 \|.*\| 1/2 tasks, 1 running", shown)
    # What is left on the screen is what follows the last carriage return of each line.
    left = [line.rpartition("\r")[2] for line in shown.split("\r\n")]
    assert left == ["task 0", "task 1", "['lineal.ui', 'lineal.ui.progress'] True", ""]


def test_the_setting_turns_it_off(tmp_path):
    assert in_terminal(tmp_path, "false").split("\r\n") == ["task 0", "task 1", "[] False", ""]


def test_a_pipe_gets_nothing_and_nothing_is_imported(run_script):
    done = run_script(SLOW, "true")
    assert (done.stdout, done.stderr) == ("task 0\ntask 1\n[] False\n", "")


def test_a_notebook_shows_the_bar_and_the_picture(tmp_path):
    updates = []

    class Client(NotebookClient):
        def process_message(self, message, *place):
            if message["msg_type"] == "update_display_data":
                updates.append(message["content"]["data"]["text/plain"])
            return super().process_message(message, *place)

    sources = [
        "import time, lineal\nsc = lineal.SparkContext('local[2]')",
        "sc.range(2).foreach(lambda n: time.sleep(1.1 * n))",
        "sc.range(9).keyBy(str).groupByKey()",
        "sc.stop()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    Client(notebook, timeout=60, resources={"metadata": {"path": tmp_path}}).execute()
    assert any(re.match(r"Stage 0: foreach at .* 1/2 tasks", each) for each in updates)
    [bar], [picture] = notebook.cells[1].outputs, notebook.cells[2].outputs
    assert bar.data == {"text/plain": "", "text/html": ""}
    words = set(ElementTree.fromstring(picture.data["image/svg+xml"]).itertext())
    assert {"range", "keyBy", "shuffle", "groupByKey", "Result stage"} <= words
