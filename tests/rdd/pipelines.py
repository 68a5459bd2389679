"""Operators on RDDs of integer pairs, each beside the same thing on a plain list."""

from collections import Counter, defaultdict
from itertools import product
from operator import add


def groups(pairs):
    grouped = defaultdict(list)
    for key, value in pairs:
        grouped[key].append(value)
    return grouped


def joined(left, right, keep_left, keep_right):
    lefts, rights = groups(left), groups(right)
    return [
        (key, pair)
        for key in {*lefts, *rights}
        for pair in product(lefts[key] or [None] * keep_right, rights[key] or [None] * keep_left)
    ]


def mix(pair):
    return (pair[0] or -1) * 3 + (pair[1] or -2)


def join_by(method, keep_left, keep_right):
    return (
        lambda r, o, n: getattr(r, method)(o, n).mapValues(mix),
        lambda p, o: [(k, mix(v)) for k, v in joined(p, o, keep_left, keep_right)],
    )


def per_key(function):
    return lambda p, o: [(key, function(values)) for key, values in groups(p).items()]


def same(p, o):
    return p


# name: (f(rdd, other rdd, partition count or None), f(list, other list))
OPERATORS = {
    "map": (
        lambda r, o, n: r.map(lambda kv: (kv[1] % 7, kv[0])),
        lambda p, o: [(v % 7, k) for k, v in p],
    ),
    "filter": (
        lambda r, o, n: r.filter(lambda kv: kv[1] % 3),
        lambda p, o: [kv for kv in p if kv[1] % 3],
    ),
    "flatMapValues": (
        lambda r, o, n: r.flatMapValues(lambda v: range(v % 3)),
        lambda p, o: [(k, x) for k, v in p for x in range(v % 3)],
    ),
    "mapPartitions": (
        lambda r, o, n: r.mapPartitions(lambda it: [(k, -v) for k, v in it], True),
        lambda p, o: [(k, -v) for k, v in p],
    ),
    "union": (lambda r, o, n: r.union(o), add),
    "distinct": (lambda r, o, n: r.distinct(n), lambda p, o: list(set(p))),
    "intersection": (lambda r, o, n: r.intersection(o), lambda p, o: list({*p} & {*o})),
    "subtract": (lambda r, o, n: r.subtract(o, n), lambda p, o: [x for x in p if x not in o]),
    "subtractByKey": (
        lambda r, o, n: r.subtractByKey(o, n),
        lambda p, o: [(k, v) for k, v in p if k not in dict(o)],
    ),
    "cartesian": (
        lambda r, o, n: r.cartesian(o.filter(lambda kv: kv[1] == 1)).keys().coalesce(5),
        lambda p, o: [x for x in p for _, v in o if v == 1],
    ),
    "zip": (
        lambda r, o, n: r.keys().zip(r.values()),
        same,
    ),
    "reduceByKey": (lambda r, o, n: r.reduceByKey(lambda a, b: a + b, n), per_key(sum)),
    "count": (
        lambda r, o, n: r.map(lambda kv: (kv[0], 1)).reduceByKey(add, n),
        per_key(len),
    ),
    "countItems": (
        lambda r, o, n: r.flatMap(iter).map(lambda x: (x, 1)).reduceByKey(lambda a, b: a + b, n),
        lambda p, o: list(Counter(x for pair in p for x in pair).items()),
    ),
    "foldByKey": (lambda r, o, n: r.foldByKey(-99_999_999, max, n), per_key(max)),
    "combineByKey": (
        lambda r, o, n: r.combineByKey(lambda v: [v], lambda c, v: [*c, v], add, n).mapValues(len),
        per_key(len),
    ),
    "groupByKey": (
        lambda r, o, n: r.groupByKey(n).mapValues(lambda g: len(g) + sum(g) + max(g)),
        per_key(lambda g: len(g) + sum(g) + max(g)),
    ),
    "cogroup": (
        lambda r, o, n: r.cogroup(o, n).mapValues(lambda gs: sum(gs[0]) - len(gs[1])),
        lambda p, o: [(k, sum(groups(p)[k]) - len(groups(o)[k])) for k in dict(p + o)],
    ),
    "join": join_by("join", False, False),
    "leftOuterJoin": join_by("leftOuterJoin", True, False),
    "rightOuterJoin": join_by("rightOuterJoin", False, True),
    "fullOuterJoin": join_by("fullOuterJoin", True, True),
    "partitionBy": (lambda r, o, n: r.partitionBy(n), same),
    "customPartitions": (lambda r, o, n: r.partitionBy(n, abs), same),
    "repartition": (lambda r, o, n: r.repartition(n or 3), same),
    "coalesce": (lambda r, o, n: r.coalesce(n or 2), same),
    "cache": (lambda r, o, n: r.cache(), same),
    "sortByKey": (lambda r, o, n: r.sortByKey(bool((n or 0) % 2), n), same),
    "sortWithin": (lambda r, o, n: r.repartitionAndSortWithinPartitions(n), same),
    "ranked": (
        lambda r, o, n: r.sortBy(mix, True, n).map(mix).zipWithIndex(),
        lambda p, o: [(value, rank) for rank, value in enumerate(sorted(map(mix, p)))],
    ),
}
