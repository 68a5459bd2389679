"""The plainest RDDs of Arrow batches. A chunk of their records is a list of one batch."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from lineal.pipeline.records import Chunks, Records
from lineal.rdd.base import BaseRDD, Compute
from lineal.rdd.dependencies import OneToOneDependency
from lineal.rdd.narrow import CoalescedRDD


class BatchesRDD(BaseRDD):
    """What a function makes of a partition's index, and of that partition of each parent."""

    def __init__(
        self, name: str, parents: Sequence[BaseRDD], change: Callable[..., Chunks]
    ) -> None:
        dependencies = [OneToOneDependency(each.frozen()) for each in parents]
        super().__init__(range(len(parents[0].partitions)), dependencies)
        self.name, self._change = name, change

    def _compute(self) -> Compute:
        return partial(_changed, self._change)


def _changed(
    change: Callable[..., Chunks], index: int, split: Any, inputs: list[Records]
) -> Records:
    return Records(change, index, *inputs)


def coalesced(rdd: BaseRDD, count: int) -> BaseRDD:
    """At most so many partitions, and at least one."""
    if not rdd.partitions:
        return BaseRDD(range(1))
    return rdd if len(rdd.partitions) <= count else CoalescedRDD(rdd, count)
