"""Three machines, each with a network and a scratch directory of its own, and mishaps to them."""

import importlib.util
import os
import random
import shutil
from operator import add

import pytest

from benchmarks import tpch
from lineal.errors import ClusterError, JobFailedError
from lineal.scheduler.commands import Launch
from lineal.scheduler.tasks import ReadShuffle
from lineal.sql import SparkSession
from tests.clusters import IsolatedCluster
from tests.observing import Watcher, eventually

NO_BROADCASTS = {"spark.sql.autoBroadcastJoinThreshold": -1}


def word_count(sc, data):
    words = sc.textFile(f"{data}/words.txt", 9).flatMap(str.split)
    return sorted(words.map(lambda word: (word, 1)).reduceByKey(add, 9).collect())


def join(sc, data):
    left = sc.range(200_000, numSlices=6).map(lambda n: ((f"k{n % 5000}", None), n))
    right = sc.range(5000, numSlices=3).map(lambda n: ((f"k{n}", None), n % 7))
    return sorted(left.join(right).values().map(lambda x: x[::-1]).reduceByKey(add).collect())


def sort(sc, data):
    return sc.textFile(f"{data}/words.txt", 9).sortBy(lambda line: line).collect()


def tpch_queries(sc, data, numbers=(3, 18)):
    tpch.add_tables(spark := SparkSession(sc), data)
    return [tpch.run_query(spark, number) for number in numbers]


JOBS = [word_count, join, sort, tpch_queries]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    if not importlib.util.find_spec("pysail"):
        pytest.skip("pysail, which has the queries, is not installed")
    directory, rng = tpch.generate(tmp_path_factory.mktemp("data"), 0.05), random.Random(1)
    lines = (" ".join(f"w{rng.randrange(50_000)}" for _ in range(8)) for _ in range(100_000))
    (directory / "words.txt").write_text("\n".join(lines))
    return directory


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    if os.geteuid() or not shutil.which("ip"):
        pytest.skip("network namespaces need root and iproute2")
    with IsolatedCluster(tmp_path_factory.mktemp("machines"), 3) as cluster:
        yield cluster


@pytest.fixture
def connect(cluster, make_context):
    def start(timeout="60s"):
        conf = {"spark.local.dir": cluster.private, "spark.network.timeout": timeout}
        sc = make_context(cluster.master, conf | NO_BROADCASTS)
        eventually(lambda: len(sc._engine.pool.pids()) == 3)
        return sc

    with cluster.entered():
        yield start


def number_of(host):
    return int(host.split(":")[1].rpartition(".")[2]) - 1


def at_first_fetch(sc, harm):
    """Do harm to a machine with map outputs, as the second task that reads any is launched."""
    pool, readers, victims = sc._engine.pool, [], []
    execute = pool.execute

    def watch(order):
        steps = order.task.instructions if isinstance(order, Launch) else ()
        if any(isinstance(step, ReadShuffle) for step in steps):
            readers.append(order)
            if len(readers) == 2:
                stored = list(sc._engine.loop.scheduler.datasets.locations())
                victims.append(number_of(stored[-1].host))
                harm(victims[0])
        execute(order)

    pool.execute = watch
    return victims


def test_all_jobs_give_the_local_answers(connect, make_context, cluster, data):
    def answers(sc):
        return [job(sc, data) for job in JOBS[:-1]] + tpch_queries(sc, data, tpch.NUMBERS)

    expected, sc = answers(make_context("local[*]")), connect()
    assert answers(sc) == expected
    plan = SparkSession.getActiveSession().sql(tpch.statements(3)[0])
    assert "Exchange hashpartitioning" in plan._explanation("simple")


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("mishap", ["killed", "cut off"])
def test_a_machine_lost_mid_shuffle_changes_no_answer(
    connect, make_context, cluster, data, job, mishap
):
    expected, sc = job(make_context("local[*]"), data), connect("3s")
    victims = at_first_fetch(sc, cluster.kill if mishap == "killed" else cluster.cut_off)
    try:
        assert job(sc, data) == expected
        assert victims[0] not in map(number_of, sc._engine.pool.hosts)
    finally:
        cluster.add_worker() if mishap == "killed" else cluster.reconnect(*victims)
    eventually(lambda: len(sc._engine.pool.pids()) == 3)


def test_exactly_what_a_machine_held_is_computed_again(connect, cluster):
    sc = connect()
    cached = sc.range(9000, numSlices=9).map(lambda n: (n % 90, n)).cache()
    sums = cached.reduceByKey(add, 4)
    expected = sums.collect()
    locations = list(sc._engine.loop.scheduler.datasets.locations())
    victim = locations[0].host
    lost = [x.partition for x in locations if x.host == victim and "shuffle" in x.dataset]
    cluster.kill(number_of(victim))
    cluster.add_worker()
    watcher = Watcher(sc)
    assert sums.collect() == expected
    assert watcher.partitions("reduceByKey") == sorted(lost) and len(lost) < 9


def test_records_go_between_workers_compressed_and_a_broadcast_goes_once(connect, cluster):
    sc = connect()
    numbers = [0, *map(number_of, sc._engine.pool.hosts)]

    def traffic(action):
        before = [cluster.bytes_at(each)[0] for each in numbers]
        action()
        return [(cluster.bytes_at(each)[0] - n) / 1e6 for each, n in zip(numbers, before)]

    for make, least, most in [(lambda n: os.urandom(1000), 10, 30), (lambda n: f"{n:1000}", 0, 2)]:
        driver, *workers = traffic(sc.range(30_000, numSlices=6).map(make).repartition(6).count)
        assert driver < 1 and least < sum(workers) < most
    blob = sc.broadcast(os.urandom(10_000_000))
    uses = sc.range(30, numSlices=30).map(lambda _: len(blob.value))
    _, *workers = traffic(lambda: [uses.count(), blob.unpersist(), uses.count()])
    assert 10 < max(workers) < 12


def test_a_path_that_workers_cannot_see_is_refused(connect, cluster):
    sc, hidden = connect(), cluster.private
    (hidden / "in.txt").write_text("a\n")
    spark, advice = SparkSession(sc), r"worker at tcp://\S+ cannot see {}\. Put it on a file system"
    for path, action in [
        ("in.txt", lambda path: sc.textFile(path).count()),
        ("in.txt", lambda path: spark.read.csv(path).count()),
        ("out", sc.range(3).saveAsTextFile),
        ("out", spark.range(3).write.parquet),
        ("checkpoints", sc.setCheckpointDir),
    ]:
        with pytest.raises(ClusterError, match=advice.format(hidden / path)):
            action(str(hidden / path))
    assert not list(hidden.glob("*out*"))


def test_a_machine_that_joins_later_and_cannot_see_the_input_says_so(connect, cluster, data):
    sc = connect()
    (cluster.private / "late.txt").write_text("a\n")
    with pytest.MonkeyPatch.context() as unchecked:
        unchecked.setattr("lineal.io.visibility.survey", None)
        with pytest.raises(JobFailedError, match=r"(?s)late\.txt.*may not see the driver's file"):
            sc.textFile(str(cluster.private / "late.txt")).count()


def test_machines_that_cannot_reach_each_other_still_finish(connect, make_context, cluster, data):
    expected, sc = word_count(make_context("local[*]"), data), connect("3s")
    cluster.separate(*list(map(number_of, sc._engine.pool.hosts))[:2])
    try:
        assert word_count(sc, data) == expected
        assert len(sc._engine.pool.hosts) == 2
    finally:
        cluster.separate(*cluster.workers, on=False)


def test_a_machine_that_can_reach_no_other_is_the_one_left_out(connect, cluster):
    sc = connect("2s")
    pairs = sc.range(3000, numSlices=3).map(lambda n: (n, n)).partitionBy(12)
    pairs.count()
    good = set(map(number_of, sc._engine.pool.hosts))
    bad = cluster.add_worker()
    cluster.bar(bad, good)
    eventually(lambda: len(sc._engine.pool.pids()) == 4)
    try:
        assert pairs.count() == 3000
        eventually(lambda: set(map(number_of, sc._engine.pool.hosts)) == good)
    finally:
        cluster.kill(bad)
