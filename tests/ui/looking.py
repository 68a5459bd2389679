"""Reading what the UI knows, without a browser."""

import http.client
from urllib.parse import urlsplit

from lineal import SparkConf
from lineal.context.settings import watching_of

LIMITS = watching_of(SparkConf(loadDefaults=False))


def model_of(sc):
    with sc._engine.onlookers.monitor.reading() as model:
        return model


def get(url, **headers):
    """The status, the body and the headers."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.hostname, parts.port, timeout=30)
    try:
        connection.request("GET", f"{parts.path}?{parts.query}", headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers
    finally:
        connection.close()


def paths_of(model):
    """Every page."""
    yield from ("jobs", "stages", "storage", "workers", "sql", "settings")
    for kind, items in {"jobs": model.jobs, "stages": model.stages, "sql": model.queries}.items():
        yield from (f"{kind}/{id}" for id in list(items))
