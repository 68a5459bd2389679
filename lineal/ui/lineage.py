"""One stage of a lineage as plain values, with a node for each operation that the user wrote."""

from collections.abc import Callable
from typing import NamedTuple

from lineal.rdd.base import BaseRDD
from lineal.rdd.dependencies import ShuffleDependency
from lineal.rdd.origins import QueryPlan
from lineal.ui.records import Rdd, Shuffle

MOST_RDDS = 40


class Pipeline(NamedTuple):
    rdds: list[Rdd]
    reads: list[Shuffle]
    truncated: bool
    shuffles: list[ShuffleDependency]
    queries: dict[int, QueryPlan]


def pipeline(
    last: BaseRDD, is_cached: Callable[[BaseRDD], bool], clean: Callable[[str], str]
) -> Pipeline:
    """The RDDs back to the shuffles, or to those that are cached in full."""
    rdds, reads, shuffles, queries = [], list[Shuffle](), [], {}
    queue, seen, truncated = [last], {last.id}, False
    for rdd in queue:
        cache = "" if not rdd.storage_level else "reads" if is_cached(rdd) else "writes"
        parents = []
        for each in () if cache == "reads" else rdd.declared:
            if isinstance(each, ShuffleDependency):
                if len(reads) < MOST_RDDS:
                    maps = len(each.rdd.partitions)
                    reads.append(Shuffle(each.dataset, clean(each.site), maps, rdd.id))
                    shuffles.append(each)
                else:
                    truncated = True
            elif each.rdd.id in seen:
                parents.append(each.rdd.id)
            elif len(queue) < MOST_RDDS:
                parents.append(each.rdd.id)
                seen.add(each.rdd.id)
                queue.append(each.rdd)
            else:
                truncated = True
                break
        if rdd.query and cache != "reads":
            queries[rdd.query.id] = rdd.query
        name = clean(str(rdd.name)) if rdd.name else ""
        rdds.append(Rdd(rdd.id, clean(rdd.site), name, cache, parents))
    return Pipeline(rdds, reads, truncated, shuffles, queries)
