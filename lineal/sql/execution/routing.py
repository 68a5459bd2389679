"""The expression that gives each row its partition in an exchange."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from lineal.pipeline.records import Records
from lineal.sql.kernel.types import sort_key_code
from lineal.sql.library.site import Site
from lineal.sql.plans import expressions as e
from lineal.sql.plans import logic
from lineal.sql.plans.types import BINARY, INT
from lineal.sql.settings import Settings

_SAMPLES = 2048


def by_hash(keys: Sequence[e.Expr], count: int) -> e.Expr:
    """The kernel's hash differs between types, so both sides of a join have the same ones."""
    # Hashed twice, or the keys of one partition would crowd into a part of each hash table.
    code = f"(hash(hash({logic.slots(len(keys))})) % {count:d})"
    return e.Call(e.Operation("partition", code), keys, INT, False)


def by_sparks_hash(keys: Sequence[e.Expr], count: int, settings: Settings) -> e.Expr:
    site = Site(settings)
    return site.apply("pmod", site.apply("hash", *keys), e.Literal(count, INT))


def sort_key(order: Sequence[e.Expr]) -> e.Expr:
    """Bytes that sort as the rows do."""
    keys = [each for each in order if isinstance(each, e.Ordering)]
    code = sort_key_code((f"{{{n}}}", each.type, each.direction) for n, each in enumerate(keys))
    operation = e.Operation("sortkey", code)
    return e.Call(operation, [each.key for each in keys], BINARY, False)


def sample_keys(index: int, records: Records) -> Iterator[list[tuple[bytes, int]]]:
    """Evenly spaced values of the only column, each with the number of rows that it stands for."""
    keys: list[bytes] = []
    step, skip = 1, 0
    for batch in records:
        column = batch.column(0)
        while len(keys) + (len(column) - skip) // step > _SAMPLES:
            skip += step * (len(keys) % 2)
            keys, step = keys[::2], 2 * step
        keys += column[skip::step].to_pylist() if skip < len(column) else []
        skip = (skip - len(column)) % step
    yield [(key, step) for key in keys]


def by_range(key: e.Expr, samples: list[tuple[bytes, int]], count: int) -> tuple[e.Expr, int]:
    """Also gives the number of partitions, which is less than `count` if there are few keys."""
    samples.sort()
    ranks = list(accumulate(weight for _, weight in samples))
    cuts = [bisect_left(ranks, n * ranks[-1] / count) for n in range(1, count)] if samples else []
    bounds = sorted({samples[at][0] for at in cuts})

    def search(low: int, high: int) -> str:
        if low == high:
            return str(low)
        middle = (low + high) // 2
        below, above = search(low, middle), search(middle + 1, high)
        return f"CASE WHEN k <= {{{middle + 1}}} THEN {below} ELSE {above} END"

    operation = e.Operation("partition", f"invoke(lambda k: {search(0, len(bounds))}, {{0}})")
    arguments = [key, *(e.Literal(each, BINARY) for each in bounds)]
    return e.Call(operation, arguments, INT, False), len(bounds) + 1
