"""Python's cycle collector, run only as often as it finds something.

At its usual pace it doubles the time of a job that keeps many objects, none of them garbage.
Switched off, it would leave open the files and connections that a task's cycles hold.
"""

import gc

_USUAL = 700
_RAREST = 4_000_000
_OLDER_GENERATIONS = (20, 10)


def install() -> None:
    gc.callbacks.append(_adapt)
    gc.set_threshold(_USUAL, *_OLDER_GENERATIONS)


def after_task() -> None:
    gc.collect(1)  # a closure and its globals are a cycle
    gc.set_threshold(_USUAL)


def _adapt(phase: str, info: dict[str, int]) -> None:
    if phase == "stop":
        now = gc.get_threshold()[0]
        gc.set_threshold(max(_USUAL, now // 16) if info["collected"] else min(_RAREST, now * 4))
