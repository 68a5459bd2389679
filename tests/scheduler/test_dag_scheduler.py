import gc

from lineal.errors import JobCancelledError, RecomputedError
from lineal.scheduler import commands, events, tasks
from lineal.storagelevel import StorageLevel
from tests.scheduler.harness import Harness, cached, narrow, shuffled, source


def at_the_reducers(maps=2, reducers=2, **options):
    h = Harness(**options)
    rdd = shuffled(reducers, source(maps))
    job = h.submit(rdd)
    for _ in range(maps):
        h.succeed()
    return h, rdd, job


def test_narrow_steps_are_one_stage():
    h = Harness()
    job = h.submit(narrow(narrow(source(2))))
    assert h.kinds() == ["result 0", "result 1"]
    h.succeed(h.running[1], result=b"second")
    h.succeed(result=b"first")
    assert h.finished[job].results == {0: [b"first"], 1: [b"second"]}
    h.assert_done(job)


def test_a_job_with_no_partitions_ends_at_once():
    h = Harness(workers=0)
    h.assert_done(h.submit(source(0)))


def test_reducers_wait_for_every_map():
    h = Harness(workers=3)
    job = h.submit(shuffled(1, source(2)))
    h.succeed()
    assert h.kinds() == ["map 1"]
    h.succeed()
    assert h.kinds() == ["result 0"]
    h.succeed()
    h.assert_done(job)


def test_a_finished_stage_is_skipped():
    h, rdd, first = at_the_reducers()
    h.succeed_all()
    second = h.submit(rdd)
    assert h.kinds() == ["result 0", "result 1"]
    h.succeed_all()
    h.assert_done(first, second)


def test_independent_stages_run_at_once():
    h = Harness()
    job = h.submit(shuffled(1, source(5), source(5)))
    assert len({launch.task.dataset for launch in h.running}) == 2
    h.succeed_all()
    h.assert_done(job)


def test_a_short_job_does_not_wait_behind_a_long_one():
    h = Harness()
    long, short = h.submit(source(50)), h.submit(source(1))
    h.succeed()
    h.succeed(h.running[-1])
    assert list(h.finished) == [short]
    h.succeed_all()
    h.assert_done(long, short)


def test_a_task_prefers_the_worker_that_cached_its_partition():
    h = Harness(workers=3)
    rdd = cached(source(3))
    h.submit(rdd)
    holders = {launch.task.header.partition: launch.worker for launch in h.running}
    for launch in h.running[::-1]:
        h.succeed(launch)
    job = h.submit(narrow(rdd))
    assert {launch.task.header.partition: launch.worker for launch in h.running} == holders
    h.succeed_all()
    h.assert_done(job)


def test_a_task_prefers_the_host_that_its_rdd_names():
    class Placed(type(source(1))):
        def preferred_locations(self, index):
            return ["ba"[index]]

    h = Harness(workers=1)
    h.add_worker("b")
    job = h.submit(Placed(range(2)).frozen())
    assert {run.task.header.partition: h.hosts[run.worker] for run in h.running} == {0: "b", 1: "a"}
    h.succeed_all()
    h.assert_done(job)


def test_two_tasks_never_cache_the_same_partition():
    h = Harness()
    rdd = cached(source(1))
    jobs = h.submit(narrow(rdd)), h.submit(narrow(rdd))
    assert len(h.running) == 1
    h.succeed()
    assert isinstance(h.running[0].task.instructions[0], tasks.ReadCache)
    h.succeed()
    h.assert_done(*jobs)


def test_the_least_recently_used_partition_is_evicted():
    h = Harness(cache_bytes=lambda: 250)
    old, used, new = (cached(source(1)) for _ in range(3))
    on_disk = cached(source(1), StorageLevel.MEMORY_AND_DISK)
    for rdd in (on_disk, used, old, used, new):
        h.submit(rdd)
        h.succeed()
    assert [each.location.dataset for each in h.sent(commands.Discard)] == [old.dataset]


def test_an_rdd_too_large_for_the_cache_keeps_its_first_partitions():
    h = Harness(workers=1, cache_bytes=lambda: 250)
    h.submit(cached(source(4)))
    h.succeed_all()
    assert {each.location.partition for each in h.sent(commands.Discard)} == {2, 3}


def test_a_task_can_hold_several_cores():
    h = Harness(workers=5, task_cores=2)
    job = h.submit(source(3))
    assert h.kinds() == ["result 0", "result 1"]
    h.succeed_all()
    h.assert_done(job)


def test_an_exception_fails_the_job_and_cancels_its_other_tasks():
    h = Harness()
    job = h.submit(shuffled(1, source(3)))
    h.fail()
    assert "failed on partition 0" in h.finished[job].failure.message
    assert [cancel.worker for cancel in h.sent(commands.Cancel)] == [h.running[0].worker]
    h.end(h.running[0], tasks.Killed())
    h.assert_done()


def test_an_exception_is_retried_when_asked():
    h = Harness(exceptions=3)
    job = h.submit(source(1))
    h.fail()
    h.fail()
    assert h.running[0].task.header.earlier_attempts == 2
    h.succeed()
    h.assert_done(job)


def test_a_lost_worker_costs_only_its_running_task():
    h, _, job = at_the_reducers()
    h.kill()
    assert h.kinds() == ["result 1", "result 0"]
    h.succeed_all()
    h.assert_done(job)


def test_a_task_gets_four_workers():
    h = Harness()
    job = h.submit(source(1))
    for _ in range(4):
        assert job not in h.finished
        h.kill()
    assert "4 times on partition 0. The last one was killed" in h.finished[job].failure.message
    h.assert_done()


def test_a_lost_host_loses_what_it_stored():
    h = Harness(workers=1)
    h.add_worker("b")
    rdd = shuffled(1, source(2))
    h.submit(rdd)
    h.succeed_all()
    h.send(events.HostLost("b", "went"))
    job = h.submit(rdd)
    assert h.kinds() == ["map 1"]
    h.succeed_all()
    h.assert_done(job)


def test_a_fetch_failure_reruns_one_map_and_the_unfinished_reducers():
    h, _, job = at_the_reducers()
    h.succeed()
    h.fail_fetch(h.running[0], 1)
    assert h.kinds() == ["map 1"]
    h.succeed()
    assert h.kinds() == ["result 1"]
    h.succeed()
    h.assert_done(job)


def test_a_late_fetch_failure_does_not_condemn_the_replacement():
    h, _, job = at_the_reducers()
    late = h.running[1]
    h.fail_fetch(h.running[0], 1)
    h.succeed(h.running[-1])
    h.fail_fetch(late, 1)
    assert sorted(h.kinds()) == ["result 0", "result 1"]
    h.succeed_all()
    h.assert_done(job)


def test_a_stage_gives_up_on_an_input_that_is_lost_four_times():
    h, _, job = at_the_reducers(reducers=1)
    for _ in range(3):
        h.fail_fetch(h.running[0], 0)
        h.succeed()
    h.fail_fetch(h.running[0], 0)
    assert "lost the same input 4 times" in h.finished[job].failure.message
    h.assert_done()


def test_recovery_stops_at_a_cached_rdd():
    h = Harness()
    first = shuffled(1, source(1))
    rdd = shuffled(1, cached(narrow(first)))
    h.submit(rdd)
    h.succeed_all()
    for each in (first, rdd):
        h.send(events.OutputsDropped(each.dependencies[0].dataset))
    job = h.submit(rdd)
    assert [launch.task.dataset for launch in h.running] == [rdd.dependencies[0].dataset]
    h.succeed_all()
    h.assert_done(job)


def test_a_late_success_from_a_lost_worker_is_dropped():
    h = Harness(workers=1)
    job = h.submit(source(1))
    ghost = h.running[0]
    h.kill()
    h.succeed(ghost, result=b"old")
    h.succeed(result=b"new")
    assert h.finished[job].results == {0: [b"new"]}
    h.assert_done(job)


def test_output_that_comes_back_different_redoes_finished_reducers():
    h, _, job = at_the_reducers()
    h.succeed(result=b"old", updates=b"old")
    h.fail_fetch(h.running[0], 0)
    h.succeed(fingerprint=1)
    assert sorted(h.kinds()) == ["result 0", "result 1"]
    h.succeed_all()
    assert h.finished[job].results == {0: [b"r"], 1: [b"r"]}
    assert h.finished[job].updates == []
    h.assert_done(job)


def test_a_job_fails_if_results_of_the_old_output_have_reached_the_user():
    h = Harness()
    rdd, unrelated = shuffled(2, source(1)), source(1)
    first = h.submit(rdd, [0])
    h.succeed_all()
    epoch = h.finished[first].epoch
    second = h.submit(rdd, [1], since=epoch)
    h.fail_fetch(h.running[0], 0)
    h.succeed(fingerprint=1)
    third, fourth = h.submit(rdd, [1], since=epoch), h.submit(unrelated, since=epoch)
    assert h.finished[second].failure.error is h.finished[third].failure.error is RecomputedError
    h.succeed_all()
    h.assert_done(fourth)


def test_a_rerun_map_task_adds_to_accumulators_once():
    h = Harness()
    rdd = shuffled(1, source(1))
    first = h.submit(rdd)
    h.succeed(updates=b"map")
    h.succeed(updates=b"reduce")
    second = h.submit(rdd)
    h.fail_fetch(h.running[0], 0)
    h.succeed(updates=b"map")
    h.succeed()
    assert (h.finished[first].updates, h.finished[second].updates) == ([b"map", b"reduce"], [])


def test_cancelling_one_of_two_jobs_that_share_a_stage_spares_the_other():
    h = Harness()
    rdd = shuffled(1, source(2))
    first, second = h.submit(rdd), h.submit(rdd)
    h.send(events.JobCancelled(first, "by hand"))
    assert h.finished[first].failure.error is JobCancelledError
    assert not h.sent(commands.Cancel)
    h.succeed_all()
    assert len(h.sent(commands.Launch)) == 3
    h.assert_done(second)


def test_results_past_the_limit_fail_the_job_as_they_arrive():
    h = Harness(result_bytes=10)
    job = h.submit(source(2))
    for launch in list(h.running):
        h.send(events.ResultBlock(launch.task.header.attempt, b"123456"))
    assert "spark.driver.maxResultSize" in h.finished[job].failure.message
    h.succeed_all()
    h.assert_done()


def test_the_scheduler_keeps_no_rdd_alive():
    gc.disable()
    try:
        h, rdd, _ = at_the_reducers()
        h.succeed_all()
        name = rdd.dependencies[0].dataset
        del rdd
        assert h.unreachable == [name]
    finally:
        gc.enable()
    h.send(events.DatasetReleased(name))
    assert h.commands[-1] == commands.Free(name)
    assert not h.scheduler.datasets.by_name
