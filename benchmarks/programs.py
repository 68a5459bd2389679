"""The workloads. `spark` runs unchanged on lineal and PySpark; `dask` is the same job for Dask bag.

`floor` calls only the user's own functions, in plain loops with no shuffle. The values that a
shuffle would have brought together are stood in for, so its result means nothing.
"""

import json
import re
from dataclasses import dataclass
from operator import add

import numpy as np

from benchmarks.harness import CORES


def text(bag, path):
    import os

    size = max(1, min(32 << 20, os.path.getsize(path) // CORES + 1))
    return bag.read_text(path, blocksize=size).map(str.rstrip, "\n")


def lines(path):
    with open(path, encoding="utf-8") as file:
        while block := file.read(1 << 18) + file.readline():
            yield from block[:-1].split("\n")


def sum_by_key(bag):
    return bag.foldby(0, lambda total, kv: total + kv[1], 0, add, 0)


def parse_sale(line):
    customer, product, amount = line.split(",")
    return customer, int(product), int(amount)


def floor_of_sales(path, pair, merge=None):
    for line in lines(path):
        _, value = pair(parse_sale(line))
        if merge:
            merge(value, value)


class WordCount:
    inputs = (("words", 3_600_000),)

    def spark(sc, path):
        counts = (
            sc.textFile(path)
            .flatMap(str.split)
            .map(lambda w: (w, 1))
            .reduceByKey(lambda a, b: a + b)
        )
        return counts.collectAsMap()

    def dask(bag, path):
        return dict(text(bag, path).map(str.split).flatten().frequencies().compute())

    def floor(_, path):
        pair, merge = lambda w: (w, 1), lambda a, b: a + b
        for line in lines(path):
            for word in line.split():
                merge(pair(word)[1], 1)


class LogFilter:
    inputs = (("log", 8_000_000),)

    def spark(sc, path):
        missing = sc.textFile(path).filter(lambda line: '" 404 ' in line)
        return missing.map(lambda line: line.split()[0]).countByValue()

    def dask(bag, path):
        missing = text(bag, path).filter(lambda line: '" 404 ' in line)
        return dict(missing.map(lambda line: line.split()[0]).frequencies().compute())

    def floor(_, path):
        wanted, host = lambda line: '" 404 ' in line, lambda line: line.split()[0]
        for line in lines(path):
            if wanted(line):
                host(line)


LOG_LINE = re.compile(r'(\S+) \S+ \S+ \[([^\]]+)\] "(\S+) (\S+) \S+" (\d+) (\d+)')


def parse_log(line):
    host, _, _, url, status, size = LOG_LINE.match(line).groups()
    return host, url, int(status), int(size)


class LogParse:
    inputs = (("log", 4_000_000),)

    def spark(sc, path):
        served = sc.textFile(path).map(parse_log).filter(lambda hit: hit[2] == 200)
        return served.map(lambda hit: (hit[1], hit[3])).reduceByKey(add).collectAsMap()

    def dask(bag, path):
        served = text(bag, path).map(parse_log).filter(lambda hit: hit[2] == 200)
        return dict(sum_by_key(served.map(lambda hit: (hit[1], hit[3]))).compute())

    def floor(_, path):
        wanted, pair = lambda hit: hit[2] == 200, lambda hit: (hit[1], hit[3])
        for line in lines(path):
            if wanted(hit := parse_log(line)):
                add(pair(hit)[1], 1)


class ManyKeys:
    inputs = (("sales", 6_000_000),)

    def spark(sc, path):
        spent = sc.textFile(path).map(parse_sale).map(lambda s: (s[0], s[2])).reduceByKey(add)
        return spent.values().filter(lambda total: total > 2000).count()

    def dask(bag, path):
        spent = sum_by_key(text(bag, path).map(parse_sale).map(lambda s: (s[0], s[2])))
        return spent.filter(lambda kv: kv[1] > 2000).count().compute()

    def floor(_, path):
        floor_of_sales(path, lambda s: (s[0], s[2]), add)


class Group:
    inputs = (("sales", 4_000_000),)

    def spark(sc, path):
        baskets = sc.textFile(path).map(parse_sale).map(lambda s: (s[0], s[2])).groupByKey()
        return baskets.mapValues(max).values().sum()

    def dask(bag, path):
        baskets = text(bag, path).map(parse_sale).groupby(lambda s: s[0])
        return baskets.map(lambda kv: max(s[2] for s in kv[1])).sum().compute()

    def floor(_, path):
        floor_of_sales(path, lambda s: (s[0], s[2]))


class Skew(Group):
    inputs = (("skewed", 6_000_000),)


class Join:
    inputs = (("sales", 3_000_000), ("customers", 1_000_000))

    def spark(sc, sales, customers):
        amounts = sc.textFile(sales).map(parse_sale).map(lambda s: (s[0], s[2]))
        regions = sc.textFile(customers).map(lambda line: tuple(line.split(",")))
        joined = amounts.join(regions).map(lambda kv: (kv[1][1], kv[1][0]))
        return joined.reduceByKey(add).collectAsMap()

    def dask(bag, sales, customers):
        regions = text(bag, customers).map(lambda line: tuple(line.split(","))).repartition(1)
        joined = text(bag, sales).map(parse_sale).join(regions, lambda s: s[0], lambda r: r[0])
        return dict(sum_by_key(joined.map(lambda rs: (rs[0][1], rs[1][2]))).compute())

    def floor(_, sales, customers):
        floor_of_sales(sales, lambda s: (s[0], s[2]), add)
        parse = lambda line: tuple(line.split(","))  # noqa: E731
        for line in lines(customers):
            parse(line)


class Sort:
    inputs = (("sales", 3_000_000),)

    def spark(sc, path):
        ordered = sc.textFile(path).map(parse_sale).sortBy(lambda s: s[0])
        return ordered.filter(lambda s: s[1] == 7).collect()

    def floor(_, path):
        floor_of_sales(path, lambda s: (s[0], s))


class Distinct:
    inputs = (("sales", 6_000_000),)

    def spark(sc, path):
        return sc.textFile(path).map(lambda line: line.partition(",")[0]).distinct().count()

    def dask(bag, path):
        return text(bag, path).map(lambda line: line.partition(",")[0]).distinct().count().compute()

    def floor(_, path):
        customer = lambda line: line.partition(",")[0]  # noqa: E731
        for line in lines(path):
            customer(line)


def parse_link(line):
    source, target = line.split()
    return int(source), int(target)


def contributions(targets, rank):
    share = rank / len(targets)
    for target in targets:
        yield target, share


class PageRank:
    inputs = (("links", 1_000_000),)

    def spark(sc, path):
        links = sc.textFile(path).map(parse_link).groupByKey().cache()
        ranks = links.mapValues(lambda _: 1.0)
        for _ in range(8):
            shares = links.join(ranks).flatMap(lambda kv: contributions(*kv[1]))
            ranks = shares.reduceByKey(add).mapValues(lambda total: 0.15 + 0.85 * total)
        best = ranks.top(10, key=lambda kv: kv[1])
        links.unpersist()
        return best

    def floor(_, path):
        count = sum(1 for line in lines(path) if parse_link(line))
        spread, damp = lambda kv: contributions(*kv[1]), lambda total: 0.15 + 0.85 * total
        page = (0, (range(8), 1.0))
        for _ in range(8 * (count // 8)):
            for _, share in spread(page):
                add(share, share)
            damp(1.0)


def parse_point(line):
    return np.array([float(x) for x in line.split()])


def nearest(point, centres):
    return int(((centres - point) ** 2).sum(axis=1).argmin())


def add_points(a, b):
    return a[0] + b[0], a[1] + b[1]


CENTRES = np.array([[start] * 4 for start in (1.0, 2.0, 7.0, 8.0)])


class KMeans:
    inputs = (("points", 300_000),)

    def spark(sc, path):
        points, centres = sc.textFile(path).map(parse_point).cache(), CENTRES
        for _ in range(5):
            labelled = points.map(lambda p, c=centres: (nearest(p, c), (p, 1)))
            sums = sorted(labelled.reduceByKey(add_points).collect())
            centres = np.array([total / count for _, (total, count) in sums])
        points.unpersist()
        return centres.tolist()

    def dask(bag, path):
        points, centres = text(bag, path).map(parse_point).persist(), CENTRES
        for _ in range(5):
            sums = points.foldby(
                lambda p, c=centres: nearest(p, c),
                lambda total, p: add_points(total, (p, 1)),
                (0, 0),
                add_points,
                (0, 0),
            )
            centres = np.array([total / count for _, (total, count) in sorted(sums.compute())])
        return centres.tolist()

    def floor(_, path):
        points = [parse_point(line) for line in lines(path)]
        label = lambda p: (nearest(p, CENTRES), (p, 1))  # noqa: E731
        for _ in range(5):
            for point in points:
                _, value = label(point)
                add_points(value, value)


class JsonLines:
    inputs = (("events", 3_000_000),)

    def spark(sc, path):
        bought = sc.textFile(path).map(json.loads).filter(lambda e: e["type"] == "buy")
        return bought.map(lambda e: (e["user"], e["amount"])).reduceByKey(add).collectAsMap()

    def dask(bag, path):
        bought = text(bag, path).map(json.loads).filter(lambda e: e["type"] == "buy")
        return dict(sum_by_key(bought.map(lambda e: (e["user"], e["amount"]))).compute())

    def floor(_, path):
        wanted, pair = lambda e: e["type"] == "buy", lambda e: (e["user"], e["amount"])
        for line in lines(path):
            if wanted(event := json.loads(line)):
                add(pair(event)[1], 1)


def as_dict(line):
    customer, product, amount = line.split(",")
    return {"customer": customer, "product": int(product), "amount": int(amount)}


@dataclass
class Sale:
    customer: str
    product: int
    amount: int


def as_dataclass(line):
    return Sale(*parse_sale(line))


def as_array(line):
    _, product, amount = line.split(",")
    return np.array([int(product), int(amount), 1, 0])


def grouped_records(parse, key, amount, count):
    """A job that shuffles whole records of some type."""

    class Job:
        inputs = (("sales", count),)

        def spark(sc, path):
            groups = sc.textFile(path).map(parse).groupBy(key)
            return groups.mapValues(lambda sales: int(sum(map(amount, sales)))).collectAsMap()

        def dask(bag, path):
            groups = text(bag, path).map(parse).groupby(key)
            return dict(groups.map(lambda kv: (kv[0], int(sum(map(amount, kv[1]))))).compute())

        def floor(_, path):
            for line in lines(path):
                key(record := parse(line))
                amount(record)

    return Job


Dicts = grouped_records(as_dict, lambda s: s["product"], lambda s: s["amount"], 3_000_000)
Dataclasses = grouped_records(as_dataclass, lambda s: s.product, lambda s: s.amount, 1_000_000)
Arrays = grouped_records(as_array, lambda s: int(s[0]), lambda s: s[1], 1_000_000)

NAMES = (
    "WordCount LogFilter LogParse ManyKeys Group Skew Join Sort Distinct PageRank KMeans "
    "JsonLines Dicts Dataclasses Arrays"
)
