"""Every operator once, on lineal and on warm PySpark, over the same cached million pairs."""

import argparse
import shutil
import tempfile
from operator import add

from benchmarks.harness import Engine, check_equal, print_header, print_row

_inputs = {}


def prepare(sc, records):
    keys = records // 4
    pairs = sc.range(records, numSlices=4).map(lambda n: (n * 7919 % keys, n % 1000)).cache()
    other = sc.range(keys, numSlices=4).map(lambda n: (n * 2, n % 1000)).cache()
    _inputs.update(sc=sc, p=pairs, o=other, v=pairs.values().cache(), n=records)
    sc.setCheckpointDir(_inputs.setdefault("directory", tempfile.mkdtemp()))
    return pairs.count(), other.count(), _inputs["v"].count()


def clean_up(sc):
    shutil.rmtree(_inputs["directory"])


def checkpointed(rdd, method):
    getattr(rdd, method)()
    return rdd.count() + rdd.count()


def accumulated(sc, values):
    total = sc.accumulator(0)
    values.foreach(lambda value: total.add(value))
    return total.value


def looked_up(sc, values, size):
    table = sc.broadcast(dict.fromkeys(range(size), 1))
    return values.map(lambda value: table.value[value]).sum()


def saved(rdd, method, reader):
    path = f"{tempfile.mkdtemp(dir=_inputs['directory'])}/out"
    getattr(rdd, method)(path)
    return reader(path).count()


# p: the pairs, v: their values, o: a quarter as many pairs, of which half have a match in p.
OPERATORS = """
sc.parallelize(list(range(n))).count()
sc.range(n).count()
v.map(lambda x: x + 1).sum()
v.flatMap(lambda x: (x, x)).count()
v.filter(lambda x: x % 2).count()
v.mapPartitions(lambda it: (x + 1 for x in it)).count()
v.mapPartitionsWithIndex(lambda i, it: (x + i for x in it)).sum()
v.glom().map(len).collect()
v.keyBy(str).count()
p.keys().sum()
p.mapValues(str).count()
p.flatMapValues(lambda x: (x, x)).count()
p.union(o).count()
p.distinct().count()
p.intersection(o).count()
p.subtract(o).count()
p.subtractByKey(o).count()
o.cartesian(sc.range(4, numSlices=1)).count()
v.zip(v).count()
v.zipWithIndex().values().sum()
v.zipWithUniqueId().values().sum()
p.coalesce(2).count()
p.repartition(6).count()
p.partitionBy(6).count()
p.repartitionAndSortWithinPartitions(4).keys().take(5)
p.reduceByKey(add).count()
p.foldByKey(0, add).count()
p.aggregateByKey((0, 0), lambda a, x: (max(a[0], x), a[1] + 1), max).count()
p.combineByKey(lambda x: [x], lambda a, x: [*a, x], add).count()
p.groupByKey().mapValues(len).values().max()
v.groupBy(lambda x: x % 10).mapValues(len).collect()
p.join(o).count()
p.leftOuterJoin(o).count()
p.rightOuterJoin(o).count()
p.fullOuterJoin(o).count()
p.cogroup(o).count()
p.groupWith(o, o).count()
p.sortByKey().keys().sum()
v.sortBy(lambda x: -x).sum()
v.sample(False, 0.1, 1).sum()
v.sample(True, 0.1, 1).sum()
p.map(lambda kv: (kv[0] % 2, kv[1])).sampleByKey(False, {0: 0.1, 1: 0.5}, 1).count()
[part.sum() for part in v.randomSplit([1, 2], 1)]
v.takeSample(False, 100, 1)
v.pipe("cat").count()
len(p.collect())
len(p.collectAsMap())
sum(v.toLocalIterator())
p.take(100)
p.first()
p.isEmpty()
p.top(10)
p.takeOrdered(10)
p.lookup(5)
p.count()
len(p.countByKey())
len(v.countByValue())
len(p.reduceByKeyLocally(add))
v.reduce(add)
v.treeReduce(add)
v.fold(0, add)
v.aggregate(0, lambda a, x: a + x, add)
v.treeAggregate(0, lambda a, x: a + x, add)
(v.sum(), v.max(), v.min())
float(v.stats().stdev())
v.histogram(10)
v.countApprox(60_000)
float(v.sumApprox(60_000))
float(v.meanApprox(60_000))
abs(p.keys().countApproxDistinct() / (n / 4) - 1) < 0.2
v.foreach(abs)
v.foreachPartition(sum)
accumulated(sc, v)
looked_up(sc, v, n)
p.map(tuple).cache().count()
checkpointed(p.map(tuple), "checkpoint")
checkpointed(p.map(tuple), "localCheckpoint")
saved(p, "saveAsTextFile", sc.textFile)
saved(p, "saveAsPickleFile", sc.pickleFile)
"""


def evaluate(sc, expression):
    return eval(expression, {"add": add} | globals() | _inputs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    arguments = parser.parse_args()
    expressions, timings = OPERATORS.strip().splitlines(), []
    for name in ("lineal", "pyspark"):
        with Engine(name) as engine:
            engine.run(__spec__.name, "prepare", arguments.records)
            timings.append([engine.best(2, __spec__.name, "evaluate", e) for e in expressions])
            engine.run(__spec__.name, "clean_up")
    print_header("Operator", "lineal s", "PySpark s", "x PySpark")
    rows = sorted(zip(expressions, *timings), key=lambda row: row[2][0] / row[1][0])
    for expression, (ours, result), (theirs, expected) in rows:
        check_equal(expression, result, expected)
        print_row(f"`{expression[:60]}`", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.1f}")


if __name__ == "__main__":
    main()
