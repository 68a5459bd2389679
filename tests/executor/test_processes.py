"""How programs start, what their closures carry, and how they end."""

import os
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from operator import add
from pathlib import Path

import psutil
import pytest

from lineal import SparkContext
from lineal.errors import JobCancelledError, JobFailedError, SerializationError
from tests.observing import alive, eventually, stored, worker_pids

pytestmark = pytest.mark.on_both_executors

ROOT = str(Path(__file__).parents[2])

UNGUARDED = """
from lineal import SparkContext
print("top")
sc = SparkContext("local[2]")
print(sc.range(10).map(lambda n: (n % 2, n)).reduceByKey(lambda a, b: a + b).collect())
"""


@pytest.mark.parametrize("how", ["file", "-c", "stdin"])
def test_a_script_needs_no_main_guard_and_leaves_nothing(tmp_path, how):
    (script := tmp_path / "job.py").write_text(UNGUARDED)
    (temporary := tmp_path / "tmp").mkdir()
    done = subprocess.run(
        [sys.executable, *{"file": [script], "-c": ["-c", UNGUARDED], "stdin": ["-"]}[how]],
        input=UNGUARDED,
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": ROOT, "TMPDIR": str(temporary)},
    )
    assert (done.stdout, done.stderr) == ("top\n[(0, 20), (1, 25)]\n", "")
    assert not list(temporary.iterdir())
    commands = (" ".join(p.info["cmdline"] or []) for p in psutil.process_iter(["cmdline"]))
    assert not any(str(temporary) in command for command in commands)


def test_a_driver_that_has_used_threads_can_replace_a_worker(run_script):
    run_script(
        """
        import os, pyarrow as pa, pyarrow.compute as pc
        from lineal import SparkContext, TaskContext
        def grouped(n):
            table = pa.table({"k": pc.cast(pa.array(range(200_000)), pa.int64())})
            return table.group_by("k").aggregate([]).num_rows
        def die_once(n):
            return grouped(n) if TaskContext.get().attemptNumber() else os._exit(1)
        grouped(0)
        assert SparkContext("local[2]").range(2).map(die_once).sum() == 400_000
        """,
        timeout=100,
    )


def test_workers_follow_the_import_path_and_directory(run_script, tmp_path):
    (tmp_path / "beside.py").write_text("def double(n): return 2 * n")
    (later := tmp_path / "later").mkdir()
    (later / "afterwards.py").write_text("def triple(n): return 3 * n")
    (later / "random.py").write_text("raise ImportError")  # must not shadow the library's
    run_script(
        """
        import os, sys, beside
        from lineal import SparkContext
        numbers = SparkContext("local[2]").range(3)
        assert numbers.map(beside.double).collect() == [0, 2, 4]
        sys.path.append(os.getcwd())
        import afterwards
        os.chdir("..")
        assert numbers.map(afterwards.triple).collect() == [0, 3, 6]
        assert set(numbers.map(lambda _: os.getcwd()).collect()) == {os.getcwd()}
        """,
        cwd=later,
    )


@pytest.mark.parametrize("kind", ["rdd", "shuffle"])
def test_each_step_of_a_loop_keeps_its_own_variable(make_context, kind):
    sc = make_context()
    pairs = sc.parallelize([(0, 0)], 1)
    for i in range(3):
        pairs = pairs.map(lambda kv: (0, [kv[1], i]))  # noqa: B023
        pairs = pairs.cache() if kind == "rdd" else pairs.partitionBy(1)
    assert pairs.collect() == [(0, [[[0, 0], 1], 2])]
    for [file] in stored(sc, kind):
        file.unlink()
    assert pairs.collect() == [(0, [[[0, 0], 1], 2])]


def test_parallelize_takes_its_data_at_the_call(sc):
    rdd = sc.parallelize(data := [[1], [2]])
    data[0].append(9)
    assert rdd.collect() == [[1], [2]]


class Pipeline:
    def __init__(self, **attributes):
        self.factor = 2
        vars(self).update(attributes)

    def run(self, rdd):
        return rdd.map(lambda n: n * self.factor).collect()


def test_what_cannot_be_sent_is_named(sc):
    numbers, table = sc.range(3), {"locks": [threading.Lock()]}
    attempts = {
        "`self.lock`": lambda: Pipeline(lock=threading.Lock()).run(numbers),
        "`self.context`.*only in the driver": lambda: Pipeline(context=sc).run(numbers),
        "`numbers`.*an RDD exists only": lambda: numbers.map(lambda _: numbers.count()).collect(),
        r"`table\['locks'\]\[0\]`": lambda: numbers.keyBy(lambda _: table).groupByKey(),
    }
    for message, attempt in attempts.items():
        with pytest.raises(SerializationError, match=message):
            attempt()


def test_a_failure_shows_the_users_own_lines(sc):
    def invert(n):
        scaled = n * 2
        return 1 / scaled

    with pytest.raises(JobFailedError) as caught:
        sc.range(-2, 2).map(lambda n: invert(n)).sum()
    lines = str(caught.value).splitlines()
    assert "(sum at test_processes.py:" in lines[0]
    assert "failed on partition 1, in map at test_processes.py:" in lines[0]
    assert [line.strip() for line in lines[2::2]] == [
        "sc.range(-2, 2).map(lambda n: invert(n)).sum()",
        "return 1 / scaled",
    ]
    assert lines[-1] == "ZeroDivisionError: division by zero"
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert sc.range(3).count() == 3


@pytest.mark.parametrize("extra", [lambda: 1, threading.Lock], ids=["unloadable", "unpicklable"])
def test_an_exception_that_cannot_travel_arrives_as_text(sc, extra):
    class Awkward(Exception):
        def __init__(self, first, second):
            super().__init__(first)
            self.second = second

    def fail(_):
        raise Awkward("bad row", extra())

    with pytest.raises(JobFailedError, match=r"(?s)in fail.*Awkward: bad row"):
        sc.range(1).foreach(fail)


@pytest.mark.parametrize("error", [SystemExit(0), KeyboardInterrupt()])
def test_a_task_that_asks_to_exit_fails_its_job(sc, error):
    def leave(_):
        raise error

    with pytest.raises(JobFailedError, match=type(error).__name__):
        sc.range(1).foreach(leave)


def test_a_class_of_the_drivers_is_not_altered_by_a_round_trip(run_script):
    run_script(
        """
        from lineal import SparkContext
        RATE = 1
        class Item:
            def price(self):
                return RATE
        method, sc = Item.price, SparkContext("local[2]")
        [item] = sc.range(1).map(lambda _: Item()).repartition(2).collect()
        RATE = 2
        assert type(item) is Item and Item.price is method and item.price() == 2
        assert sc.parallelize([item]).map(lambda each: each.price()).collect() == [2]
        """
    )


def test_prints_show_before_the_action_returns(run_script):
    done = run_script(
        """
        import sys, warnings
        from lineal import SparkContext
        sc = SparkContext("local[2]")
        print("before")
        sc.range(20_000).foreach(lambda n: print("é", n))
        sc.range(1).foreach(lambda n: print("no end", end="", file=sys.stderr))
        sc.range(9, numSlices=9).foreach(lambda n: warnings.warn("careful"))
        print("after")
        """,
        env={"PYTHONUNBUFFERED": ""},
    )
    first, *middle, last = done.stdout.splitlines()
    assert (first, sorted(middle), last) == (
        "before",
        sorted(f"é {n}" for n in range(20_000)),
        "after",
    )
    assert done.stderr.startswith("no end")
    assert done.stderr.count("UserWarning: careful") == 1


def test_a_notebook_shows_prints_and_source_lines_in_the_right_cell(monkeypatch):
    import nbclient
    import nbformat

    monkeypatch.setenv("PYTHONPATH", ROOT)
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    cells = [
        "import lineal; lineal.activate()\nfrom pyspark import SparkContext\nsc = SparkContext()",
        "def shout(n):\n    print('task', n)\n    return 1 / n",
        "total = sc.parallelize([1]).map(shout).sum()\nprint('total', total)",
        "sc.parallelize([0]).map(shout).sum()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, allow_errors=True, timeout=100)
    assert "".join(each.text for each in notebook.cells[2].outputs) == "task 1\ntotal 1.0\n"
    assert "return 1 / n" in notebook.cells[3].outputs[-1].evalue


def test_eight_threads_each_see_their_own_broadcast(sc):
    def job(number):
        own = sc.broadcast(number)
        pairs = sc.range(20, numSlices=4).map(lambda _: (0, own.value))
        return [pairs.reduceByKey(add).values().first() for _ in range(10)]

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(job, range(8))) == [[20 * number] * 10 for number in range(8)]


@pytest.mark.parametrize(("chosen", "threads"), [(None, 1), ("2", 2)])
@pytest.mark.local_only
def test_numpy_gets_one_thread_unless_the_user_chose(make_context, monkeypatch, chosen, threads):
    for library in ("OMP", "OPENBLAS"):
        monkeypatch.delenv(f"{library}_NUM_THREADS", raising=False)
    if chosen:
        monkeypatch.setenv("OMP_NUM_THREADS", chosen)

    def pool_size(_):
        import numpy  # noqa: F401
        import threadpoolctl

        return threadpoolctl.threadpool_info()[0]["num_threads"]

    expected = min(threads, len(os.sched_getaffinity(0)))
    assert make_context().range(1).map(pool_size).collect() == [expected]


def test_local_star_counts_the_cores_that_it_may_use(run_script):
    source = """
        import os
        from lineal import SparkContext
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        print(SparkContext("local[*]").defaultParallelism)
        """
    assert run_script(source).stdout == "1\n"


def test_a_fork_of_the_driver_leaves_its_workers_alone(run_script):
    run_script(
        """
        import os, sys
        from lineal import SparkContext
        sc = SparkContext("local[2]")
        rdd = sc.range(10).distinct()
        assert rdd.count() == 10
        if not os.fork():
            sys.exit()
        os.wait()
        assert rdd.count() == 10 and os.listdir(sc._engine.scratch)
        """
    )


def test_a_task_can_use_multiprocessing(sc):
    def in_pool(numbers):
        import logging
        import multiprocessing

        logging.getLogger("in a task").addHandler(logging.StreamHandler())
        with multiprocessing.get_context("fork").Pool(2) as pool:
            pool.map_async(logging.getLogger("in a task").warning, ["forked"]).get(20)
            return pool.map(abs, numbers)

    assert sc.range(-3, 0).mapPartitions(in_pool).collect() == [3, 2, 1]


def test_files_held_by_cycles_are_closed(sc):
    def leak(_):
        cycle = [open(os.devnull)]  # noqa: SIM115
        cycle.append(cycle)
        return psutil.Process().num_fds()

    assert sc.range(5000, numSlices=1).map(leak).max() < 500
    assert sc.range(200, numSlices=200).map(leak).max() < 20


TASKS = {
    "idle": "time.sleep(600)",
    "starting": "time.sleep(600)",
    "sleeping": "sc.range(2).foreach(lambda _: print('ready') or time.sleep(600))",
    "in C": "sc.range(2).foreach(lambda _: print('ready', flush=True) or sum(range(10**15)))",
}


def start_driver(tmp_path, source):
    prelude = "import time\nfrom lineal import SparkContext\nsc = SparkContext('local[2]')\n"
    return subprocess.Popen(
        [sys.executable, "-u", "-c", prelude + textwrap.dedent(source)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | {"PYTHONPATH": ROOT, "TMPDIR": str(tmp_path)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("state", ["sleeping", "in C"])
def test_ctrl_c_stops_the_tasks_and_the_next_job_runs(tmp_path, send, state):
    source = f"""
        try:
            {TASKS[state]}
        except KeyboardInterrupt:
            print("interrupted")
        print(sc.range(4, numSlices=4).count())
        """
    with start_driver(tmp_path, source) as driver:
        assert [driver.stdout.readline() for _ in range(2)] == ["ready\n"] * 2
        send(driver.pid, signal.SIGINT)
        assert driver.communicate(timeout=30)[0] == "interrupted\n4\n"


@pytest.mark.parametrize("state", TASKS)
def test_nothing_outlives_a_killed_driver(tmp_path, state):
    warm = "sc.range(9).distinct().count(); " * (state == "idle")
    ready = "print('ready'); " * (state in ("idle", "starting"))
    with start_driver(tmp_path, warm + ready + TASKS[state]) as driver:
        assert driver.stdout.readline() == "ready\n"
        family = [child.pid for child in psutil.Process(driver.pid).children(recursive=True)]
        driver.kill()
        assert driver.stdout.read() in ("", "ready\n")  # which ends when every process has
    eventually(lambda: not any(map(alive, family)))
    assert not list(tmp_path.iterdir())


def test_a_new_context_sweeps_dead_drivers_and_spares_live_ones(make_context, tmp_path):
    source = "sc.range(9).distinct().count(); print(sc._engine.scratch); time.sleep(600)"
    with start_driver(tmp_path, source) as dead, start_driver(tmp_path, source) as live:
        try:
            gone, kept = (Path(each.stdout.readline().strip()) for each in (dead, live))
            for process in [*psutil.Process(dead.pid).children(), dead]:
                process.kill()
            dead.wait()
            assert gone.exists()
            make_context(conf={"spark.local.dir": tmp_path})
            assert not gone.exists()
            assert kept.stat().st_mode & 0o777 == 0o700
        finally:
            live.kill()


def test_a_killed_template_is_replaced(make_context):
    sc = make_context()
    counts = sc.range(100).keyBy(lambda n: (n % 3, None)).groupByKey().mapValues(len)
    before, old = counts.collect(), worker_pids(sc)
    for pid in [psutil.Process(old[0]).ppid(), *old]:
        os.kill(pid, signal.SIGKILL)
    stored(sc, "shuffle")[0][0].unlink()
    assert counts.collect() == before


def test_cancelling_a_group_stops_its_job_and_keeps_the_workers(make_context):
    sc = make_context()
    pids = worker_pids(sc)

    def job():
        sc.setJobGroup("slow", "sleeps")
        sc.range(2).foreach(lambda _: time.sleep(600))

    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(job)
        eventually(lambda: sc.statusTracker().getActiveStageIds())
        eventually(lambda: all(psutil.Process(pid).status() == "sleeping" for pid in pids))
        time.sleep(0.2)
        sc.cancelJobGroup("slow")
        with pytest.raises(JobCancelledError, match="'slow'"):
            future.result()
    assert sc.range(4).count() == 4
    assert worker_pids(sc) == pids


def test_stopping_the_context_ends_another_threads_job(make_context):
    sc = make_context()
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(sc.range(2).foreach, lambda _: time.sleep(600))
        eventually(lambda: sc.statusTracker().getActiveStageIds())
        sc.stop()
        with pytest.raises(JobCancelledError, match="stopped"):
            future.result()
    assert SparkContext._active_spark_context is None
