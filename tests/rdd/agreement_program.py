"""A PySpark program that prints one line for each of many results, order and layout included."""

import random
from operator import add

from tests.rdd.pipelines import OPERATORS

# These place tuples or deal records differently on purpose, so only their contents must agree.
OWN_LAYOUT = {"distinct", "intersection", "subtract", "repartition", "cartesian"}


def pipelines(sc):
    rng = random.Random(0)
    names = sorted(OPERATORS)
    for first in names:
        data, others = (
            [(rng.randrange(-3, 30), rng.randrange(6)) for _ in range(40)] for _ in "ab"
        )
        rdd, other = sc.parallelize(data, rng.randint(1, 3)), sc.parallelize(others, 2)
        chosen = [first, rng.choice(names)]
        for name in chosen:
            rdd = OPERATORS[name][0](rdd, other, rng.choice([None, 1, 2, 3]))
        parts = rdd.glom().collect()
        loose = OWN_LAYOUT.intersection(chosen)
        yield chosen, len(parts), sorted(kv for part in parts for kv in part) if loose else parts


def details(sc):
    rng = random.Random(1)
    floats = sc.parallelize([rng.gauss(5, 3) for _ in range(3000)], 3)
    words = sc.parallelize([f"w{rng.randrange(40)}" for _ in range(200)], 3)
    pairs = words.zipWithIndex()
    for size, slices in [(10, 4), (5000, 3), (2, 5)]:
        yield [len(part) for part in sc.parallelize(list(range(size)), slices).glom().collect()]
    yield sc.range(3, 30, 4, 4).glom().collect()
    yield sc.parallelize([1, 2, 3], 2).fold(10, add)
    yield floats.sum(), floats.reduce(add), floats.repartition(1).count(), floats.min(key=abs)
    yield {name: float(value) for name, value in floats.stats().asDict().items()}
    yield floats.histogram(7), floats.histogram([-1, 2, 2.5, 9]), words.histogram(("w1", "w3", "x"))
    yield floats.keyBy(int).foldByKey(0.0, add).collect(), floats.top(3), floats.takeOrdered(3)
    yield [len(part) for part in floats.sortBy(lambda x: -x, False, 4).glom().collect()]
    yield floats.sample(False, 0.005, 3).collect(), words.sample(True, 0.1, 4).collect()
    yield sc.range(3, numSlices=1).sample(True, 25, 5).countByValue()
    yield [part.collect() for part in sc.range(30, numSlices=2).randomSplit([1, 2, 3], 6)]
    yield words.takeSample(False, 5, 7), words.takeSample(True, 15, 8)
    yield pairs.sampleByKey(False, {f"w{n}": n / 80 for n in range(40)}, 9).collect()
    yield pairs.reduceByKey(min, 4).glom().collect(), words.distinct().glom().collect()
    yield pairs.lookup("w7"), pairs.partitionBy(3).count(), pairs.sortByKey().lookup("w7")
    yield words.zipWithUniqueId().take(80)[-3:], pairs.countByKey(), pairs.reduceByKeyLocally(add)
    yield sc.parallelize("abcdefghi", 9).treeAggregate("", add, add, 3)
    yield sc.parallelize([(1, 2, 3)]).join(sc.parallelize([[1, 4]])).collect()
    yield sc.parallelize([[2, 1], [1, 2]]).sortByKey().collect()
    yield sc.parallelize([(None, 1), (None, 2), (4, 3)]).groupByKey(3).keys().glom().collect()
    yield (
        sc.emptyRDD().sum(),
        sc.emptyRDD().reduceByKey(add).collect(),
        words.pipe("wc -l").collect(),
    )
    placed = pairs.partitionBy(2)
    yield [rdd.getNumPartitions() for rdd in (placed + placed, placed.join(placed), placed + pairs)]

    limit = 1
    above = sc.range(5).filter(lambda n: n > limit)
    first, shuffled = above.collect(), above.keyBy(int).partitionBy(1)
    limit = 3
    yield first, above.collect(), above.count(), shuffled.count()


def main():
    from pyspark import SparkContext

    with SparkContext("local[2]", "agreement") as sc:
        for result in [*pipelines(sc), *details(sc)]:
            print(result)
