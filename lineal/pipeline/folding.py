"""Reducing a partition to one value, in the same loop as its steps."""

from typing import Any

from lineal.pipeline.pairs import Pairs
from lineal.pipeline.records import Records
from lineal.pipeline.steps import Function


class Nothing:
    """The start, and so the result, of reducing no records."""


def count_of(records: Records) -> int:
    loop = records.loop()
    total = loop.bind(0)
    loop.line(f"{total} += 1")
    loop.finally_yield(total)
    run = loop.compile()
    count = 0
    for chunk in records.source_chunks():
        ready = records.is_plain and isinstance(chunk, list | Pairs)
        count += len(chunk) if ready else sum(run([chunk]))  # type: ignore[arg-type]
    return count


def fold(records: Records, start: Any, function: Function) -> Any:
    """With `Nothing` as the start, the first record is taken as it is."""
    loop = records.loop()
    total, record = loop.bind(start), loop.record()
    if start is Nothing:
        loop.line(f"if {total} is {loop.bind(Nothing)}: {total} = {record}; continue")
    loop.line(f"{total} = {loop.call(function, total, record)}")
    loop.finally_yield(total)
    [result] = loop.compile()(records.source_chunks())
    return result
