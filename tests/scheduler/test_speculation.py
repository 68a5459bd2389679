from lineal.scheduler import commands, events, tasks
from lineal.scheduler.speculation import Speculation
from tests.scheduler.harness import Harness, source


def with_a_straggler(hosts="ab", speculation=Speculation(0.5, 3, 0.1)):  # noqa: B008
    """Of two tasks, the second has taken one second, and the first is still running."""
    harness = Harness(0, speculation=speculation)
    for host in hosts:
        harness.add_worker(host)
    job = harness.submit(source(2))
    harness.send(events.Tick(10))
    harness.send(events.Tick(11))
    harness.succeed(harness.running[1])
    return harness, job


def test_a_task_is_copied_once_to_another_host_when_it_is_slow():
    harness, _ = with_a_straggler("aabb")
    harness.send(events.Tick(13))
    assert harness.kinds() == ["result 0"]
    for seconds in (13.5, 20):
        harness.send(events.Tick(seconds))
        assert [harness.hosts[each.worker] for each in harness.running] == ["a", "b"]


def test_nothing_is_copied_unless_asked_or_to_the_same_host():
    for harness, _ in (with_a_straggler("aa"), with_a_straggler(speculation=None)):
        harness.send(events.Tick(100))
        assert harness.kinds() == ["result 0"]


def test_the_first_to_finish_counts_and_the_other_is_stopped():
    harness, job = with_a_straggler()
    harness.send(events.Tick(100))
    slow, copy = harness.running
    harness.succeed(copy, result=b"copy", updates=b"once")
    assert harness.sent(commands.Cancel) == [(slow.worker, slow.task.header.attempt)]
    harness.succeed(slow, result=b"slow", updates=b"twice")
    assert harness.finished[job].results[0] == [b"copy"]
    assert harness.finished[job].updates == [b"once"]
    harness.assert_done(job)


def test_either_goes_on_alone_when_the_other_is_lost():
    for lost in (0, 1):
        harness, job = with_a_straggler()
        harness.send(events.Tick(100))
        harness.end(harness.running[lost], tasks.Killed())
        assert harness.kinds() == ["result 0"]
        harness.succeed()
        harness.assert_done(job)


def test_a_tick_is_answered_with_the_tasks_that_wait():
    harness = Harness(2)
    harness.submit(source(7))
    harness.send(events.Tick(0))
    assert harness.sent(commands.Demand) == [(1, {"test": 5})]
