"""Graphs to draw: the stages of a lineage or a job, and the operators of a query."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lineal.ui import records as r
from lineal.ui.formats import counted, duration
from lineal.ui.model import Job, Model
from lineal.ui.queries import Figures, Query
from lineal.ui.stages import Stage

MOST_STAGES = 60
_MOST_OPERATORS = 300


class Node(NamedTuple):
    title: str
    lines: Sequence[str] = ()
    style: str = ""
    tip: str = ""
    link: str = ""
    inner: Graph | None = None


class Graph(NamedTuple):
    nodes: list[Node]
    edges: list[tuple[int, int]]
    omitted: bool = False  # whether some nodes were left out


def rdd_graph(rdds: Sequence[r.Rdd], truncated: bool) -> Graph:
    places = {rdd.id: place for place, rdd in enumerate(rdds)}
    nodes = []
    for rdd in rdds:
        operation, _, where = rdd.site.partition(" at ")
        lines = [*filter(None, [rdd.name, where])]
        title = f"{operation} · cached" if rdd.cache else operation
        tip = f"RDD {rdd.id}: {rdd.name} {rdd.site}"
        nodes.append(Node(title, lines, "cached" if rdd.cache else "", tip))
    edges = [(places[x], places[rdd.id]) for rdd in rdds for x in rdd.parents if x in places]
    if truncated and nodes:
        edges.append((len(nodes), len(nodes) - 1))
        nodes.append(Node("earlier steps…", style="skipped"))
    return Graph(nodes, edges)


def job_graph(model: Model, job: Job) -> Graph:
    """A shuffle that was written already is a skipped stage, drawn as it was when it ran."""
    ran = model.stages_of(job)
    writers = {stage.plan.writes: stage for stage in model.stages.values()}
    stages: list[Stage | None] = [*ran[:MOST_STAGES]]
    nodes = [_stage_node(model, stage) for stage in ran[:MOST_STAGES]]
    places = {stage.id: place for place, stage in enumerate(ran[:MOST_STAGES])}
    edges = [(places[x], places[s.id]) for s in ran[:MOST_STAGES] for x in s.parents if x in places]
    skipped: dict[str, int] = {}
    omitted = len(ran) > MOST_STAGES
    for place, stage in enumerate(stages):
        if stage is None:
            continue
        parents = [x for x in ran if x.id in stage.parents] if place < len(places) else []
        # A stage that was started after a loss does not make up for one that was skipped.
        written = {each.plan.writes for each in parents if each.id in stage.plan.parents}
        for shuffle in (each for each in stage.plan.reads if each.name not in written):
            if shuffle.name not in skipped:
                if len(nodes) >= MOST_STAGES:
                    omitted = True
                    continue
                skipped[shuffle.name] = len(nodes)
                stages.append(writers.get(shuffle.name))
                nodes.append(_skipped_node(shuffle, stages[-1]))
            edges.append((skipped[shuffle.name], place))
    return Graph(nodes, edges, omitted)


def stage_state(model: Model, stage: Stage) -> str:
    return "waiting" if stage.status == r.RUNNING and not model.span(stage) else stage.status


def retries(stage: Stage) -> str:
    notes = [f"{counted(stage.failed, 'attempt')} failed"] if stage.failed else []
    again = stage.attempt or (stage.failed and stage.status != r.FAILED)
    return ", ".join(["retried"] * bool(again) + notes)


def _stage_node(model: Model, stage: Stage) -> Node:
    span, state = model.span(stage), stage_state(model, stage)
    progress = f"{stage.succeeded:,}/{counted(stage.tasks, 'task')}"
    lines = [f"{progress} · {duration(span[1] - span[0])}" if span else progress]
    lines += filter(None, [retries(stage)])
    title = f"Stage {stage.id}" if state == r.SUCCEEDED else f"Stage {stage.id} · {state}"
    style = f"{state} retried" if retries(stage).startswith("retried") else state
    inner = rdd_graph(stage.plan.rdds, stage.plan.truncated)
    return Node(title, lines, style, stage.site, f"stages/{stage.id}", inner)


def _skipped_node(shuffle: r.Shuffle, stage: Stage | None) -> Node:
    lines = [f"reuses {counted(shuffle.maps, 'output')}"]
    if stage is None:
        return Node("Stage · skipped", [*lines, shuffle.site], "skipped", inner=Graph([], []))
    inner = rdd_graph(stage.plan.rdds, stage.plan.truncated)
    title, link = f"Stage {stage.id} · skipped", f"stages/{stage.id}"
    return Node(title, lines, "skipped", stage.site, link, inner)


def time_text(operator: int, figures: Figures) -> str:
    if figures.time is None:
        return ""
    others = sorted(each + 1 for each in figures.group if each != operator)
    if not others:
        return duration(figures.time)
    partners = ", ".join(map(str, others)) if len(others) < 4 else f"{len(others)} others"
    return f"{duration(figures.time)} fused with {partners}"


def query_graph(query: Query) -> Graph:
    operators, figures = query.operators[:_MOST_OPERATORS], query.figures()
    slowest = max((each.time or 0 for each in figures if each.rows is not None), default=0)
    nodes = []
    for place, (operator, found) in enumerate(zip(operators, figures)):
        rows = "" if found.rows is None else counted(found.rows, "row")
        lines = [*filter(None, [rows, time_text(place, found)])]
        style = "exchange" if operator.name.endswith("Exchange") else ""
        style = "slowest" if slowest and found.time == slowest else style
        nodes.append(Node(f"{place + 1}  {operator.name}", lines, style, operator.detail))
    edges = [(x, n) for n, each in enumerate(operators) for x in each.inputs if x < len(nodes)]
    return Graph(nodes, edges, len(nodes) < len(query.operators))
