"""PageRank: an iterative job over a cached RDD that never has to be shuffled again."""

from operator import add

from lineal import SparkContext

LINKS = "home>docs home>blog docs>home docs>api api>docs blog>home blog>docs"

sc = SparkContext("local[*]", "pagerank")
# Grouping gives `links` a partitioner. The ranks get the same one, so each join stays in place.
links = sc.parallelize(LINKS.split()).map(lambda link: link.split(">")).groupByKey().cache()
ranks = links.mapValues(lambda _: 1.0)


def shares(targets, rank):
    return [(target, rank / len(targets)) for target in targets]


for _ in range(30):
    received = links.join(ranks).values().flatMap(lambda page: shares(*page))
    ranks = received.reduceByKey(add).mapValues(lambda total: 0.15 + 0.85 * total)

for page, rank in ranks.sortBy(lambda pair: -pair[1]).collect():
    print(f"{rank:.2f} {page}")
