"""What only a cluster does, on loopback. The engine's own tests run on one too."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from operator import add
from pathlib import Path

import psutil
import pytest
from distributed import Client, LocalCluster, get_task_stream

from lineal import SparkFiles, TaskContext
from lineal.errors import ClusterError, JobFailedError
from lineal.masters import master_text
from lineal.sql import SparkSession
from tests.clusters import ROOT, Cluster
from tests.observing import Scratch, Watcher, alive, eventually, first_time, matching


@pytest.fixture
def executor():
    return "dask"


@pytest.fixture
def client(cluster_of):
    with Client(cluster_of(2).address, set_as_default=False) as client:
        yield client


def machine(*_):
    return Path(SparkFiles.getRootDirectory()).parent.name


def plugins(dask_scheduler=None, dask_worker=None):
    server = dask_scheduler or dask_worker
    return [name for name in [*server.plugins, *server.handlers] if name.startswith("lineal")]


def test_a_client_is_a_master_and_is_left_as_it_was(make_context, client):
    make_context().stop()
    spark = SparkSession.builder.master(client).getOrCreate()
    sc = spark.sparkContext
    assert (sc.defaultParallelism, spark.range(10**6).distinct().count()) == (2, 10**6)
    assert len(sc.statusTracker().getExecutorInfos()) == 2
    scratch, pids = Scratch(sc), sc._engine.pool.pids()
    assert client.run_on_scheduler(plugins)
    spark.stop()
    assert not scratch.names() and not any(map(alive, pids))
    assert not client.run_on_scheduler(plugins) and not any(client.run(plugins).values())
    assert client.submit(abs, -1).result() == 1


def test_dask_shows_each_task_under_the_name_of_its_operation(make_context, client):
    sc = make_context()
    with get_task_stream(client) as stream:
        sc.range(99, numSlices=3).keyBy(lambda n: n % 5).reduceByKey(add, 2).collect()
        eventually(
            lambda: not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
        )
    names = sorted(each["key"][0].partition("-")[0] for each in stream.data)
    assert names == ["collect"] * 2 + ["reduceByKey"] * 3


def test_a_task_that_dask_runs_again_counts_once(make_context, client, tmp_path):
    sc, log = make_context(), tmp_path / "runs"
    seen = sc.accumulator(0)

    def work(n):
        with open(log, "a") as file:
            print(n, file=file)
        seen.add(1)
        eventually((tmp_path / "go").exists)

    async def again(dask_worker):
        import asyncio

        [task] = [each for each in dask_worker.state.tasks.values() if each.state == "executing"]
        [sealed] = task.run_spec.args
        await asyncio.wait_for(dask_worker.plugins[sealed.errand.machine].run(sealed.errand), 5)

    with ThreadPoolExecutor() as threads:
        job = threads.submit(sc.range(2).foreach, work)
        eventually(lambda: log.exists() and len(log.read_text().split()) == 2)
        client.run(again)
        (tmp_path / "go").touch()
        job.result()
    assert (sorted(log.read_text().split()), seen.value) == (["0", "1"], 2)


def test_a_task_that_dask_cancels_is_run_again(make_context, client, tmp_path):
    sc = make_context()

    def release(dask_scheduler):
        dask_scheduler.stimulus_cancel(
            list(dask_scheduler.tasks),
            client=next(iter(dask_scheduler.clients)),
            force=True,
            reason="test",
            msg="",
        )

    def work(n):
        return time.sleep(600) if first_time(tmp_path / "started") else n

    with ThreadPoolExecutor() as threads:
        job = threads.submit(sc.range(1, numSlices=1).map(work).collect)
        eventually((tmp_path / "started").exists)
        client.run_on_scheduler(release)
        assert job.result(30) == [0]


def test_tasks_go_to_the_machine_that_has_their_partition(sc):
    cached = sc.range(2).map(lambda _: [machine()]).cache()
    cached.count()
    for _ in range(5):
        for index in (1, 0):
            [(was, now)] = sc.runJob(cached, lambda x: [(*next(x), machine())], [index])
            assert was == now


def test_a_slow_task_is_overtaken_by_its_copy(make_context):
    sc = make_context(conf={"spark.speculation": True, "spark.speculation.quantile": 0.5})
    seen, watcher = sc.accumulator(0), Watcher(sc)

    def work(n):
        seen.add(1)
        time.sleep(600 if (n, TaskContext.get().attemptNumber()) == (0, 0) else 0)
        return n % 2, n

    assert sc.range(4, numSlices=4).map(work).reduceByKey(add, 1).collect() == [(0, 2), (1, 4)]
    assert seen.value == 4 and watcher.partitions("reduceByKey").count(0) == 2


def test_a_reducer_holds_little_of_what_it_fetches(make_context):
    sc = make_context(conf={"spark.reducer.maxSizeInFlight": "4m"})
    # All in one of 64 partitions, so that each map output is far larger than it is expected to be.
    blobs = sc.range(4000, numSlices=8).map(lambda n: (0, os.urandom(100_000)))

    def measure(records):
        processes = [psutil.Process(), psutil.Process().parent().parent()]
        sizes = [sum(x.memory_info().rss for x in processes) for _ in records]
        return [(len(sizes), max(sizes) - min(sizes))] if sizes else []

    [(count, growth)] = blobs.partitionBy(64).mapPartitions(measure).collect()
    assert count == 4000 and growth < 40 << 20


def test_large_closures_data_and_results_arrive_whole(sc):
    blob = os.urandom(5 << 20)
    results = sc.parallelize([blob, blob[::-1]] * 6, 3).map(lambda x: x + blob).collect()
    assert results == [blob + blob, blob[::-1] + blob] * 6


def test_cancelling_while_a_closure_is_on_its_way_costs_no_machine(make_context):
    sc, blob = make_context(), os.urandom(40 << 20)
    pool, sizes = sc._engine.pool, sc.range(1, numSlices=1).map(lambda _: len(blob))
    hosts = set(pool.hosts)
    for _ in range(2):  # once on each machine
        job = sizes._submit()
        time.sleep(0.05)
        job.cancel("by the test")
        eventually(lambda: not pool._running)
    assert sizes.collect() + sizes.collect() == [40 << 20] * 2 and set(pool.hosts) == hosts


def test_a_paused_machine_is_left_out_and_a_paused_scheduler_blames_nobody(make_context, tmp_path):
    with Cluster(tmp_path, 2) as cluster, Client(cluster.address, set_as_default=False) as client:
        sc = make_context(f"{cluster.master}/", {"spark.network.timeout": "2s"})
        hosts = set(sc._engine.pool.hosts)
        cluster.scheduler.send_signal(signal.SIGSTOP)
        time.sleep(2.5)
        cluster.scheduler.send_signal(signal.SIGCONT)
        assert sc.range(4).count() == 4 and set(sc._engine.pool.hosts) == hosts

        def pause(dask_worker):
            dask_worker.memory_manager.memory_pause_fraction = 1e-9

        client.run(pause, workers=list(client.nthreads())[:1])
        eventually(lambda: len(sc._engine.pool.hosts) == 1)
        assert sc.range(4, numSlices=4).count() == 4
        sc.stop()


def test_a_port_that_never_answers_is_given_up(make_context):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(ClusterError, match="dashboard"),
    ):
        make_context(f"dask://127.0.0.1:{silent.getsockname()[1]}", {"spark.network.timeout": "1s"})


def test_a_module_that_workers_lack_gets_advice(sc):
    with pytest.raises(JobFailedError, match=r"(?s)no_such_module.*worker at tcp.*addPyFile"):
        sc.range(1).map(lambda _: __import__("no_such_module")).count()


def test_workers_come_and_go_during_a_job_and_get_what_was_shared(make_context, tmp_path):
    with zipfile.ZipFile(tmp_path / "rates.zip", "w") as archive:
        archive.writestr("cluster_rates.py", "VAT = 20")
    (tool := tmp_path / "tools/bin/echo.sh").parent.mkdir(parents=True)
    tool.write_text("#!/bin/sh\necho 3")
    tool.chmod(stat.S_IRWXU)
    with Cluster(tmp_path, 1) as cluster, Client(cluster.address, set_as_default=False) as client:
        sc = make_context(cluster.master)
        sc.addPyFile(tmp_path / "rates.zip")
        sc.addFile(tmp_path / "tools", recursive=True)
        shutil.rmtree(tmp_path / "tools")
        table, first = sc.broadcast(list(range(10**6))), sc.range(1).map(machine).first()
        [scratch] = matching(tmp_path, f"private/**/{first}")

        def work(n):
            while machine() == first and n > 1:
                (tmp_path / "stuck").touch()
                time.sleep(0.1)
            three = int(subprocess.check_output([SparkFiles.get("tools/bin/echo.sh")]))
            return 0, table.value[-1] + __import__("cluster_rates").VAT + three

        with ThreadPoolExecutor() as threads:
            job = threads.submit(sc.range(6, numSlices=6).map(work).reduceByKey(add).collect)
            eventually((tmp_path / "stuck").exists)
            [old] = client.nthreads()
            cluster.add_worker()
            client.retire_workers([old], close_workers=True)
            assert job.result(60) == [(0, 6 * 1_000_022)]
        eventually(lambda: not scratch.exists())
        sc.stop()


def test_an_adaptive_cluster_grows_for_a_job_and_then_shrinks(make_context, tmp_path):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(
        n_workers=0, protocol="tcp", processes=False, local_directory=tmp_path, **options
    ) as cluster:
        cluster.adapt(minimum=0, maximum=3, interval="100ms", target_duration="1s")
        with Client(cluster, set_as_default=False) as ours, make_context(master_text(ours)) as sc:
            slow = sc.range(60, numSlices=60).map(lambda _: time.sleep(0.1) or machine())
            watcher, names = Watcher(sc), slow.distinct(1).map(lambda x: time.sleep(0.3) or x)
            assert names.count() == 3
            assert len(watcher.started) == 61, "no machine was retired with its map outputs"
            eventually(lambda: not sc._engine.pool.cores())
            assert sc.range(5).count() == 5


def test_a_killed_driver_leaves_nothing_on_the_cluster(run_script, client, make_context):
    make_context().stop()
    done = run_script(
        """
        import os, signal, sys
        from lineal import SparkContext
        sc = SparkContext(sys.argv[1])
        rdd = sc.range(99).distinct()
        rdd.count()
        pool = sc._engine.pool
        print(*pool.pids(), *(x.joined.scratch for x in pool.hosts.values()), flush=True)
        os.kill(os.getpid(), signal.SIGKILL)
        """,
        client.scheduler.address.replace("tcp", "dask"),
        check=False,
    )
    words = done.stdout.split()
    assert (done.returncode, len(words)) == (-signal.SIGKILL, 4)
    eventually(lambda: not any(map(alive, map(int, words[:2]))))
    eventually(lambda: not any(map(os.path.exists, words[2:])))
    eventually(lambda: not client.run_on_scheduler(plugins))


def test_a_script_ends_quietly_without_stop(run_script, cluster_of):
    script = "import pyspark; print(pyspark.SparkContext().range(9).distinct().count())"
    done = run_script(script, via=["-m", "lineal", "run", "--master", cluster_of(2).master])
    assert (done.stdout, done.stderr) == ("9\n", "")


def test_another_lineal_is_refused_and_a_lost_scheduler_ends_the_job(make_context, tmp_path, capfd):
    shutil.copytree(ROOT / "lineal", other := tmp_path / "other/lineal")
    (other / "version.py").write_text('__version__, SPARK_VERSION = "0.0.9", "4.3.0"')
    with Cluster(tmp_path, 1) as cluster:
        sc = make_context(cluster.master)
        late = cluster.add_worker(env={"PYTHONPATH": str(other.parent)})
        refusal = r"worker at tcp://\S+ has lineal 0\.0\.9 .* driver has .* Install the same"
        eventually(lambda: "has lineal 0.0.9" in capfd.readouterr().err)
        assert len(set(sc.range(8, numSlices=8).map(machine).collect())) == 1
        with pytest.raises(ClusterError, match=refusal):
            make_context(cluster.master)
        cluster.kill(late)
        (other / "executor/cluster/build.py").unlink()
        late = cluster.add_worker(env={"PYTHONPATH": str(other.parent)})
        with pytest.raises(ClusterError, match=r"cannot load lineal.*pip install '\.\[cluster\]'"):
            make_context(cluster.master)
        cluster.kill(late)

        sc = make_context(cluster.master)
        threading.Timer(0.5, cluster.scheduler.kill).start()
        with pytest.raises(ClusterError, match="connection to Dask's scheduler"):
            sc.range(1).foreach(lambda _: time.sleep(600))
        with pytest.raises(ClusterError, match=r"cannot reach Dask's scheduler.*Check"):
            make_context(cluster.master, {"spark.network.timeout": "1s"})


def test_the_manuals_way_to_tls_runs_a_job(make_context, run_script, tmp_path):
    page = (ROOT / "docs/cluster.md").read_text().partition("## TLS")[2]
    certificates, configuration = (
        page.split(f"```{x}\n")[1].split("```")[0] for x in ("sh", "yaml")
    )
    subprocess.run(["sh", "-ec", certificates], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "tls.yaml").write_text(configuration.replace("/etc/lineal", str(tmp_path)))
    env = {"DASK_CONFIG": str(tmp_path / "tls.yaml")}
    with Cluster(tmp_path, 2, env=env, options=["--protocol", "tls"]) as cluster:
        assert cluster.master.startswith("dask+tls://")
        script = """
        import sys, lineal
        print(lineal.SparkContext(sys.argv[1]).range(10**5, numSlices=4).distinct().count())
        """
        assert run_script(script, cluster.master, env=env).stdout == "100000\n"
        with pytest.raises(ClusterError, match="needs certificates"):
            make_context(cluster.master)
        with pytest.raises(ClusterError, match="both ends use TLS"):
            make_context(cluster.master.replace("+tls", ""), {"spark.network.timeout": "1s"})
