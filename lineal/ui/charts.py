"""A stage's tasks on a timeline, and a worker's usage. Neither grows with the number of tasks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lineal.ui import records as r
from lineal.ui.drawing import add, canvas, markup
from lineal.ui.formats import counted, duration
from lineal.ui.model import Model
from lineal.ui.stages import Stage

_LEFT, _WIDTH, _RIGHT, _LANE, _AXIS = 84, 1000, 12, 26, 22
_NARROWEST = 2  # pixels; tasks that start and end within so few are drawn as one bar
_STATES = (*r.OUTCOMES, r.RUNNING)
_SPARK_WIDTH, _SPARK_HEIGHT, _SPARK_TIME = 160, 24, 120_000_000


@dataclass(slots=True)
class _Bar:
    start: int
    end: int
    state: int
    partition: int
    count: int = 1


def timeline(model: Model, stage: Stage) -> str:
    names = ("worker", "start", "duration", "outcome", "partition")
    tasks = list(zip(*map(stage.column, names)))
    running = _STATES.index(r.RUNNING)
    tasks += [
        (x.worker, x.start, model.now - x.start, running, x.partition)
        for x in model.launches(stage)
    ]
    if not tasks:
        return ""
    first = min(task[1] for task in tasks)
    span = max(max(task[1] + task[2] for task in tasks) - first, 1)
    scale = _WIDTH / span

    lanes: defaultdict[int, list[_Bar]] = defaultdict(list)
    latest: dict[tuple[int, int], _Bar] = {}
    reach = _NARROWEST / scale
    for worker, start, length, state, partition in tasks:
        bar = latest.get((worker, state))
        if bar and start + length - bar.start < reach:
            bar.end, bar.count = start + length, bar.count + 1
        else:
            bar = latest[worker, state] = _Bar(start, start + length, state, partition)
            lanes[worker].append(bar)

    height = _LANE * len(lanes)
    svg = canvas(_LEFT + _WIDTH + _RIGHT, height + _AXIS, "timeline", "Tasks by worker")
    for tick in range(6):
        x, style = _LEFT + _WIDTH * tick / 5, "last" if tick == 5 else "tick"
        add(svg, "line", x1=x, x2=x, y1=0, y2=height + 3)
        add(svg, "text", duration(span * tick / 5) if tick else "0", style, x=x, y=height + 16)
    for lane, (worker, bars) in enumerate(sorted(lanes.items())):
        add(svg, "text", f"worker {worker}", x=0, y=lane * _LANE + 17)
        for bar in sorted(bars, key=lambda each: each.state):  # so that no failure is covered
            x, width = _LEFT + (bar.start - first) * scale, (bar.end - bar.start) * scale
            box = {"x": x, "y": lane * _LANE + 4, "height": _LANE - 8}
            # Wide bars have a gap between them, and narrow ones still show.
            box["width"] = width - 1.0 if width > 4 else max(width, float(_NARROWEST))
            what = counted(bar.count, "task") if bar.count > 1 else f"Partition {bar.partition}"
            tip = f"{what}: {_STATES[bar.state]}, {duration(bar.end - bar.start)}"
            add(add(svg, "rect", "", _STATES[bar.state], **box), "title", tip)
    return markup(svg)


def sparkline(usage: Sequence[r.Usage], measure: str, until: int, least_top: int) -> str:
    """The last two minutes. A value holds until the next, since only changes are recorded."""
    if not usage:
        return ""
    first = max(usage[0].time, until - _SPARK_TIME)
    span = max(until - first, 1)
    top = max(least_top, *(getattr(each, measure) for each in usage))
    path = f"M0 {_SPARK_HEIGHT}"
    for each in usage:
        x = max(each.time - first, 0) * _SPARK_WIDTH / span
        y = _SPARK_HEIGHT - 1 - getattr(each, measure) * (_SPARK_HEIGHT - 2) / top
        path += f"H{x:.1f}V{y:.1f}"
    svg = canvas(_SPARK_WIDTH, _SPARK_HEIGHT, "spark", f"Recent {measure}")
    add(svg, "path", d=f"{path}H{_SPARK_WIDTH}V{_SPARK_HEIGHT}Z")
    return markup(svg)
