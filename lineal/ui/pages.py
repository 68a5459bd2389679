"""What each page shows. A page is a function of the model, and has a template of the same name."""

import heapq
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from flask import abort, request
from markupsafe import Markup

from lineal.ui import charts, graphs
from lineal.ui import records as r
from lineal.ui.diagnoses import Diagnosis, diagnose, merged
from lineal.ui.drawing import draw
from lineal.ui.model import Job, Model
from lineal.ui.stages import COLUMNS, MEASURES, Stage

T = TypeVar("T")
Values = dict[str, Any]

_PAGE = 50


class Paging(NamedTuple):
    number: int
    pages: int

    @classmethod
    def of(cls, count: int) -> "Paging":
        pages = max(1, -(-count // _PAGE))
        return cls(min(max(request.args.get("page", 1, int), 1), pages), pages)

    @property
    def part(self) -> slice:
        return slice((self.number - 1) * _PAGE, self.number * _PAGE)


def jobs(model: Model, root: str) -> Values:
    return _listed(model.jobs) | {"diagnoses": merged(diagnose(model))}


def job(model: Model, root: str, id: int) -> Values:
    found = _one(model.jobs, id)
    ran = model.stages_of(found)
    return {
        "job": found,
        "items": ran[::-1],
        "diagnoses": _diagnoses(model, ran),
        "queries": sorted({x for each in ran for x in each.plan.queries} & model.queries.keys()),
        **_drawn(graphs.job_graph(model, found), "The stages of the job", root),
    }


def stages(model: Model, root: str) -> Values:
    return _listed(model.stages)


def stage(model: Model, root: str, id: int) -> Values:
    found = _one(model.stages, id)
    order = request.args.get("sort", "")
    order = order if order in COLUMNS else "duration"
    paging, column = Paging.of(found.kept), found.column(order)
    choose = heapq.nlargest if order in (*MEASURES, "outcome") else heapq.nsmallest
    places = choose(paging.part.stop, range(found.kept), key=column.__getitem__)[paging.part]
    return {
        "stage": found,
        "diagnoses": _diagnoses(model, [found]),
        "timeline": Markup(charts.timeline(model, found)),
        "quantiles": {name: found.quantiles(name) for name in MEASURES if found.totals[name]},
        "tasks": list(map(found.row, places)),
        "order": order,
        "paging": paging,
    }


def storage(model: Model, root: str) -> Values:
    return _listed(model.caches)


def workers(model: Model, root: str) -> Values:
    def spark(id: int, measure: str, least_top: int) -> Markup:
        worker = model.workers[id]
        until = worker.end.time if worker.end else model.now
        return Markup(charts.sparkline(worker.usage, measure, until, least_top))

    return {"spark": spark, "busy": {each.worker: each for each in model.running}}


def settings(model: Model, root: str) -> Values:
    return {}


def queries(model: Model, root: str) -> Values:
    return _listed(model.queries) | {"jobs": model.jobs_by_query()}


def query(model: Model, root: str, id: int) -> Values:
    found, ran = _one(model.queries, id), model.jobs_by_query().get(id, [])
    return {
        "query": found,
        "items": ran,
        "operators": list(zip(found.operators, found.figures())),
        "diagnoses": _diagnoses(model, (x for each in ran for x in model.stages_of(each))),
        **_drawn(graphs.query_graph(found), "The plan of the query", root),
    }


def status_of(jobs: list[Job]) -> str:
    """Of a query. Its last job has the last word."""
    return r.RUNNING if any(x.ended is None for x in jobs) else jobs[-1].status if jobs else ""


ROUTES: dict[str, Any] = {
    "/": jobs,
    "/jobs": jobs,
    "/jobs/<int:id>": job,
    "/stages": stages,
    "/stages/<int:id>": stage,
    "/storage": storage,
    "/workers": workers,
    "/sql": queries,
    "/sql/<int:id>": query,
    "/settings": settings,
}


def _one(items: Mapping[int, T], id: int) -> T:
    return items[id] if id in items else abort(404)


def _listed(items: Mapping[Any, Any]) -> Values:
    paging = Paging.of(len(items))
    return {"items": list(items.values())[::-1][paging.part], "paging": paging}


def _drawn(graph: graphs.Graph, label: str, root: str) -> Values:
    return {"graph": graph.nodes and Markup(draw(graph, label, root)), "omitted": graph.omitted}


def _diagnoses(model: Model, stages: Iterable[Stage]) -> list[Diagnosis]:
    ids = {each.id for each in stages}
    return merged([each for each in diagnose(model) if not ids.isdisjoint(each.stages)])
