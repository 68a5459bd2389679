import inspect
import textwrap

import pytest

from lineal.scheduler.dag_scheduler import DAGScheduler
from lineal.scheduler.datasets import Datasets
from lineal.scheduler.stages import ResultStage
from lineal.scheduler.task_scheduler import TaskScheduler
from tests.scheduler.simulation import Violation, simulate

PLANTED = [
    (Datasets.add, "return same", "return True", "mix two runs"),
    (Datasets.add, "index not in dataset.counted and ", "", "counts once"),
    (Datasets.forget_derived, "self.remove(dataset, index)", "pass", "mix two runs"),
    (ResultStage.start_over, "self.results.clear()", "pass", "mix two runs|task counts"),
    (DAGScheduler._store, "self.tasks.cancel_all(stage)", "pass", "mix two runs"),
    (DAGScheduler._job_submitted, "if changed and", "if False and", "mix two runs"),
    (DAGScheduler._output_lost, "stage.add_pending([location.partition])", "pass", "job ends"),
    (DAGScheduler._task_ended, "self._emit(Discard(location))", "pass", "no file is left"),
    (DAGScheduler._worker_lost, "self.tasks.slots.remove(worker)", "pass", "live workers"),
    (TaskScheduler._disown, "stage.add_pending([partition])", "pass", "job ends"),
    (TaskScheduler.end, "del self.attempts[attempt.id]", "pass", "no state is left|one task"),
]


def test_ten_thousand_schedules_keep_every_invariant():
    simulate(range(10_000))


@pytest.mark.parametrize(("method", "right", "wrong", "invariant"), PLANTED)
def test_a_planted_bug_is_caught(monkeypatch, method, right, wrong, invariant):
    owner = method.__globals__[method.__qualname__.split(".")[0]]
    source = textwrap.dedent(inspect.getsource(method))
    assert right in source
    source = source.replace(right, wrong).replace("super()", f"super({owner.__name__}, self)")
    exec(source, method.__globals__, made := {})
    monkeypatch.setattr(owner, method.__name__, made[method.__name__])
    with pytest.raises(Violation, match=invariant) as caught:
        simulate(range(10_000))
    assert "To replay" in caught.value.__notes__[0]
