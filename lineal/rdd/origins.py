"""The query that some RDDs were made for, as plain text for onlookers."""

from typing import NamedTuple


class Operator(NamedTuple):
    name: str
    detail: str
    inputs: list[int]  # places among the query's operators


class QueryPlan(NamedTuple):
    id: int
    site: str
    operators: list[Operator]  # the first gives the result
