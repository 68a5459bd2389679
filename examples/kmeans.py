"""k-means: the points are cached, and only the centres travel in each round."""

import math
import random

from lineal import SparkContext

TRUE_CENTRES = [(0, 0), (5, 5), (0, 8)]


def random_point(seed):
    rng = random.Random(seed)
    return tuple(rng.gauss(mean, 1) for mean in rng.choice(TRUE_CENTRES))


def step(points, centres):
    """Move each centre to the mean of the points that are nearest to it."""
    nearest = points.keyBy(lambda point: min(centres, key=lambda c: math.dist(c, point)))
    sums = nearest.mapValues(lambda point: (*point, 1)).reduceByKey(
        lambda a, b: (a[0] + b[0], a[1] + b[1], a[2] + b[2])
    )
    return sorted((x / count, y / count) for x, y, count in sums.values().collect())


sc = SparkContext("local[*]", "k-means")
points = sc.range(30_000).map(random_point).cache()
centres, previous = [(-1, -1), (1, 9), (9, 1)], None
while previous is None or max(map(math.dist, centres, previous)) > 1e-4:
    previous, centres = centres, step(points, centres)

print(sorted((round(x), round(y)) for x, y in centres))
