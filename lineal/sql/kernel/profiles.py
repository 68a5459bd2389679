"""Rows and time for the operators of a fused query, from the kernel's profiler.

The kernel plans a query afresh: it moves filters, and adds and drops projections. What it keeps
is the skeleton of scans, joins, aggregates and sorts. If its skeleton is node for node that of
the plan, each gets its figures, and so does each run of filters and projections between two of
them. If it differs anywhere, there is only the time of the whole.
"""

import json
import threading
import time
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.scheduler.tasks import Reading
from lineal.sql.kernel.inputs import Split
from lineal.taskcontext import TaskContext

Node = dict[str, Any]

SETTINGS = (
    "SET enable_profiling = 'no_output'; SET tracked_metrics = ['operator.type', "
    "'operator.timing', 'operator.intermediate_rows', 'operator.extra_info']"
)
_PASSING = {"PROJECTION", "FILTER"}
_SCANNING = {"TABLE_SCAN", "UNION", *_PASSING}
_ARROW_SCAN = "ARROW_SCAN"

_timing = threading.local()


class Part(NamedTuple):
    """A node of the plan's skeleton, with the filters and projections that follow it."""

    operators: list[int]  # a sort under a limit is two
    kinds: tuple[str, ...]  # what the kernel may call it; none for an input
    inputs: list["Part"]
    passing: list[tuple[int, bool]]  # from the last to run: each, and whether it is a filter
    stable: bool = False  # whether it numbers its inputs' rows, and may sort its own by that


class Figures:
    def __init__(self) -> None:
        self.rows: dict[int, int] = {}
        self.seconds: dict[tuple[int, ...], float] = {}

    def timed(self, operator: int, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Count an operator's batches, and the time they take beyond that of any timed input."""
        self.rows[operator], self.seconds[operator,] = 0, 0.0
        source = chain.from_iterable([batches])  # so that starting it is timed too
        while True:
            outer, _timing.inner = getattr(_timing, "inner", 0.0), 0.0
            start = time.perf_counter()
            batch = next(source, None)
            elapsed = time.perf_counter() - start
            self.seconds[operator,] += elapsed - _timing.inner
            _timing.inner = outer + elapsed
            if batch is None:
                return
            self.rows[operator] += batch.num_rows
            yield batch


class Tag(NamedTuple):
    """What a task needs to know to report on an RDD."""

    query: int
    rdd: int
    operator: int  # whose rows the RDD holds

    def report(self, partition: int, figures: Figures) -> None:
        if context := TaskContext.get():
            seconds = [(list(group), time) for group, time in figures.seconds.items() if group]
            reading = Reading(self.query, self.rdd, partition, list(figures.rows.items()), seconds)
            context._meter.readings += (reading,)


class Profile(Figures):
    """Of one run of a query. `inputs` are the operators that give it its inputs."""

    def __init__(self, root: Part, inputs: list[int]) -> None:
        super().__init__()
        self._root, self._inputs = root, inputs
        self.streamed: set[int] = set()  # the inputs that the kernel does not read itself

    def stream(self, number: int, split: Split) -> Iterable[pa.RecordBatch]:
        self.streamed.add(operator := self._inputs[number])
        # Rows from another RDD are measured by that one.
        return split.batches() if split.from_rdd else self.timed(operator, split.batches())

    def read(self, report: str) -> None:
        try:
            [top] = json.loads(report)["operator"]
        except (RecursionError, KeyError, ValueError):  # too deep to read, or it had nothing to run
            return
        whole = tuple(each for each in _operators(self._root) if each not in self.streamed)
        seconds = sum(each["timing"] for each in _walk(top) if not _is_stream(each))
        if top["type"] == "RESULT_COLLECTOR":
            [top] = top["children"]
        found = Figures()
        if self._match(self._root, top, found):
            self.rows |= found.rows
            self.seconds |= found.seconds
        self.seconds.setdefault(whole, seconds)

    def _match(self, part: Part, node: Node, found: Figures) -> bool:
        rows, (between, node) = node["intermediate_rows"], _past_passing(node)
        own: list[Node] = []
        if part.stable and "ORDER_BY" not in part.kinds:
            below, node = _past_passing(_absorb(node, "ORDER_BY", own))
            own += below
        children = node.get("children", [])
        if part.stable:
            children = [_absorb(each, "STREAMING_WINDOW", own) for each in children]
        own.append(node)
        streamed = part.operators[0] in self.streamed
        if part.kinds:
            fits = _kind(node) in part.kinds and len(children) == len(part.inputs)
            if not (fits and all(self._match(*x, found) for x in zip(part.inputs, children))):
                return False
        else:
            own = list(_walk(node))
            if any(x["type"] not in _SCANNING or _is_stream(x) != streamed for x in own):
                return False

        # What leaves the run also left its last filter, and with no filter, the node itself.
        filters = [at for at, (_, is_filter) in enumerate(part.passing) if is_filter]
        passing = tuple(operator for operator, _ in part.passing)
        known = passing[: filters[0] + 1] if filters else passing
        found.rows.update((each, rows) for each in known)
        if not (filters or streamed):
            found.rows[part.operators[0]] = rows

        mine, theirs = (sum(each["timing"] for each in nodes) for nodes in (own, between))
        filtered = any(each["type"] == "FILTER" for each in between)
        absorbed = any("Filters" in each["extra_info"] for each in own)
        if streamed:
            found.seconds |= {passing: theirs} if passing and filtered == bool(filters) else {}
        elif filtered != bool(filters) or (filters and absorbed):
            found.seconds[(*passing, *part.operators)] = mine + theirs
        else:
            found.seconds[tuple(part.operators)] = mine
            found.seconds |= {passing: theirs} if passing else {}
        return True


def _past_passing(node: Node) -> tuple[list[Node], Node]:
    passed = []
    while node["type"] in _PASSING:
        passed.append(node)
        [node] = node["children"]
    return passed, node


def _absorb(top: Node, kind: str, own: list[Node]) -> Node:
    """If the next node is of this kind, add all down to it to `own`, and return its input."""
    passed, node = _past_passing(top)
    if node["type"] != kind:
        return top
    own += [*passed, node]
    below: Node = node["children"][0]
    return below


def _kind(node: Node) -> str:
    return f"{node['type']} {node['extra_info'].get('Join Type', '')}".strip()


def _is_stream(node: Node) -> bool:
    """Its time includes that of whatever computes its batches."""
    return _ARROW_SCAN in str(node["extra_info"].get("Function", ""))


def _walk(root: Node) -> Iterator[Node]:
    stack = [root]
    while stack:
        yield (node := stack.pop())
        stack += node.get("children", [])


def _operators(root: Part) -> Iterator[int]:
    stack = [root]
    while stack:
        part = stack.pop()
        yield from (*(operator for operator, _ in part.passing), *part.operators)
        stack += part.inputs
