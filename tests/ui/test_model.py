"""What the driver keeps has a limit, and so has the size of a page."""

import gc
import pickle
import time
import weakref

from lineal.scheduler.commands import Status
from lineal.ui import records as r
from lineal.ui.charts import timeline
from lineal.ui.model import Model
from tests.observing import eventually
from tests.ui.looking import LIMITS, get, model_of

START = r.Start(r.VERSION, "", "", "", 0, [])


def job(id, tasks):
    site, numbers, ones = f"count at job.py:{id % 7}", range(tasks), [1] * tasks
    starts, zeros = [10 * n for n in numbers], [0] * tasks
    return [
        r.Code(site, "rdd.count()"),
        r.JobStart(0, id, site, "", ""),
        r.Query(0, id, site, []),
        r.WorkerStart(0, id, "here", 1),
        r.StageStart(0, id, 0, id, site, tasks, tasks, 1, "", [], [], [], False, [id]),
        r.Tasks(id, numbers, numbers, zeros, starts, [9] * tasks, zeros, *[ones] * 5),
        *[r.TaskError(id, 0, 0, 0, "no")] * 9,
        r.StageEnd(1, id, r.SUCCEEDED),
        r.WorkerEnd(1, id, "ended"),
        r.JobEnd(1, id, r.SUCCEEDED, ""),
    ]


def test_the_model_stops_growing():
    model, sizes = Model(START, LIMITS._replace(jobs=20, stages=30, tasks=100, queries=5)), []
    for id in range(1000, 3000):
        model.apply(job(id, 8))
        if id % 500 == 499:
            sizes.append(len(pickle.dumps(model)))
    assert max(sizes) < 1.02 * sizes[0]
    assert (len(model.jobs), len(model.stages), len(model.queries)) == (20, 30, 5)
    assert sum(stage.kept for stage in model.stages.values()) == 100
    assert all(stage.totals["read_records"] == 8 for stage in model.stages.values())


def test_a_timeline_of_many_tasks_has_few_bars():
    model = Model(START, LIMITS)
    model.apply(job(0, 100_000))
    assert 400 < timeline(model, model.stages[0]).count("<rect") < 1000
    assert model.stages[0].quantiles("start") == [0, 250_000, 500_000, 749_990, 999_990]


def test_a_stage_says_which_tasks_it_has_let_go(watched):
    sc = watched({"spark.ui.retainedTasks": 60})
    sc.range(100, numSlices=100).count()
    _, shown, _ = get(f"{sc.uiWebUrl}/stages/0?page=2&sort=partition")
    assert "40 earlier tasks" in shown
    assert ("100/100" in shown, "Page 2 of 2" in shown) == (True, True)


def test_watching_keeps_no_rdd_alive(watched):
    rdd = (sc := watched()).range(9).keyBy(str).groupByKey().cache()
    rdd.count()
    assert model_of(sc).caches
    node = weakref.ref(rdd._node)
    del rdd
    eventually(lambda: gc.collect() >= 0 and node() is None and not model_of(sc).caches)


def test_a_busy_driver_does_not_shorten_a_task(watched):
    sc = watched()
    sc._engine.loop.listeners.insert(
        0, lambda notice: getattr(notice, "status", None) is Status.RUNNING and time.sleep(0.1)
    )
    sc.range(1, numSlices=1).foreach(lambda _: time.sleep(0.2))
    assert model_of(sc).stages[0].totals["duration"] >= 200_000
