import os
import zipfile
from pathlib import Path

import pytest

from lineal import InheritableThread, SparkContext, SparkFiles, TaskContext
from lineal.errors import JobFailedError, SerializationError, UnsupportedError
from lineal.sql import SparkSession

pytestmark = pytest.mark.on_both_executors


@pytest.mark.parametrize(("master", "workers"), [("local", 1), ("local[3]", 3), ("local[2, 4]", 2)])
@pytest.mark.local_only
def test_the_master_says_how_many_workers(make_context, master, workers):
    assert make_context(master).defaultParallelism == workers


@pytest.mark.parametrize(
    ("master", "conf", "error", "message"),
    [
        ("local[0]", {}, ValueError, r"local\[N\]"),
        ("yarn", {}, UnsupportedError, "yarn"),
        ("local", {"spark.python.worker.memory": "lots"}, ValueError, "worker.memory.*512m"),
        ("local", {"spark.default.parallelism": 0}, ValueError, "parallelism.*at least 1"),
        ("local", {"spark.task.cpus": 2}, ValueError, "only 1 workers"),
        (
            "local",
            {"spark.hadoop.textinputformat.record.delimiter": "|"},
            UnsupportedError,
            "delim",
        ),
        ("local", {"spark.files": "missing.txt"}, FileNotFoundError, "missing.txt"),
        ("local", {"spark.local.dir": os.devnull}, OSError, "spark.local.dir"),
    ],
)
@pytest.mark.local_only
def test_a_bad_setting_is_refused_and_leaves_no_context(make_context, master, conf, error, message):
    with pytest.raises(error, match=message):
        make_context(master, conf)
    assert SparkContext._active_spark_context is None


@pytest.mark.local_only
def test_settings_reach_shuffles_and_tasks(make_context):
    settings = {"spark.default.parallelism": 5, "spark.executorEnv.COLOUR": "red"}
    sc = make_context(conf=settings | {"spark.task.cpus": 2, "spark.executor.memory": "99g"})
    assert sc.range(9, numSlices=2).distinct().getNumPartitions() == 5
    seen = sc.range(3).map(lambda _: (os.environ["COLOUR"], TaskContext.get().cpus()))
    assert seen.collect() == [("red", 2)] * 3


def test_a_second_context_is_refused(sc):
    with pytest.raises(ValueError, match="getOrCreate"):
        SparkContext()


def test_a_session_hands_out_its_context(make_context):
    make_context().stop()
    with (
        SparkSession.builder.master("local[3]")
        .config("spark.ui.enabled", False)
        .getOrCreate() as spark
    ):
        assert spark.sparkContext.getConf().get("spark.ui.enabled") == "false"
        assert SparkSession.builder.config("a", 1).getOrCreate() is spark
        assert (spark.sparkContext.defaultParallelism, spark.conf.get("a")) == (3, "1")
        with pytest.raises(UnsupportedError, match="no streams"):
            spark.readStream.csv("x")
    assert SparkSession.getActiveSession() is None


def test_the_core_needs_no_heavy_import(run_script, tmp_path):
    (tmp_path / "a.txt").write_text("a b\n")
    run_script(
        """
        import sys
        from lineal.sql import SparkSession
        words = SparkSession.builder.getOrCreate().sparkContext.textFile("a.txt").flatMap(str.split)
        HEAVY = "pyarrow", "numpy", "duckdb", "sqlglot"
        heavy = lambda _: [name for name in HEAVY if name in sys.modules]
        assert words.distinct().flatMap(heavy).collect() == heavy(0) == []
        """
    )


class CountsLoads:
    def __init__(self, log):
        self.log = log

    def __setstate__(self, state):
        vars(self).update(state)
        with open(self.log, "a") as log:
            print(os.getpid(), file=log)


def test_a_broadcast_is_loaded_once_a_worker_until_it_is_unpersisted(make_context, tmp_path):
    sc, log = make_context("local"), tmp_path / "loads"
    shared = sc.broadcast(CountsLoads(log))
    uses = sc.range(20, numSlices=20).map(lambda _: shared.value.log)
    assert uses.count() + uses.count() == 40
    assert len(log.read_text().split()) == 1
    shared.unpersist()
    assert uses.collect() == [log] * 20
    assert len(log.read_text().split()) == 2
    shared.destroy()
    with pytest.raises(SerializationError, match="destroyed"):
        uses.count()
    with pytest.raises(JobFailedError, match="destroyed"):
        uses.collect()


def test_the_driver_can_read_a_broadcast_after_stopping(make_context):
    with make_context() as sc:
        shared = sc.broadcast([1])
    assert shared.value == [1]


def test_a_task_cannot_read_an_accumulator(sc):
    total = sc.accumulator(0)
    with pytest.raises(JobFailedError, match="only the driver"):
        sc.range(1).foreach(lambda _: total.value)


def test_added_packages_and_files_reach_running_workers(make_context, tmp_path):
    sc = make_context()
    sc.range(2).count()
    with zipfile.ZipFile(tmp_path / "library.zip", "w") as archive:
        archive.writestr("zipped_package/__init__.py", "ANSWER = 42")
    sc.addPyFile(tmp_path / "library.zip")
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/rate").write_text("3")
    sc.addFile(tmp_path / "tables", recursive=True)

    def read(_):
        return __import__("zipped_package").ANSWER, Path(SparkFiles.get("tables/rate")).read_text()

    assert sc.range(2).map(read).collect() == [(42, "3")] * 2
    (tmp_path / "tables/library.zip").touch()
    with pytest.raises(ValueError, match="same name"):
        sc.addFile(tmp_path / "tables/library.zip")


def test_an_inheritable_thread_starts_in_its_parents_group(sc):
    sc.setJobGroup("inherited", "")
    thread = InheritableThread(target=lambda: sc.range(2).distinct().count())
    thread.start()
    thread.join()
    [job] = sc.statusTracker().getJobIdsForGroup("inherited")
    stages = map(sc.statusTracker().getStageInfo, sc.statusTracker().getJobInfo(job).stageIds)
    assert [(stage.numTasks, stage.numCompletedTasks) for stage in stages] == [(2, 2)] * 2
