"""Revenue by country, from a join; and again from a broadcast, which needs no join."""

from operator import add

from lineal import SparkContext

sc = SparkContext("local[*]", "join")
shops = sc.parallelize([(1, "Norway"), (2, "Chile"), (3, "Norway")])
sales = sc.parallelize([(1, 30), (2, 45), (3, 10), (1, 5), (9, 7)])

# An outer join keeps the sale whose shop is unknown.
located = sales.leftOuterJoin(shops).values().map(lambda pair: (pair[1] or "unknown", pair[0]))
print(sorted(located.reduceByKey(add).collect()))

# When one side is small, sending it to every worker saves shuffling the other.
countries = sc.broadcast(shops.collectAsMap())
located = sales.map(lambda sale: (countries.value.get(sale[0], "unknown"), sale[1]))
print(sorted(located.reduceByKey(add).collect()))
