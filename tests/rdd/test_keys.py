"""Equal keys meet, whichever process hashed them."""

import inspect
import math
import sys
from collections import Counter, namedtuple
from operator import add

import pytest

from lineal.errors import JobFailedError
from tests.observing import kill_workers, worker_pids

pytestmark = pytest.mark.on_both_executors


@pytest.fixture
def start_separate(make_context):
    """Forks share addresses, which hides faults. So does one worker that runs a job alone."""

    def start():
        worker_pids(sc := make_context(conf={"spark.python.use.daemon": "false"}))
        return sc

    return start


AWKWARD_KEYS = """
import enum, sys, uuid, decimal, datetime, fractions, pathlib, re, typing
from dataclasses import dataclass, field
from operator import add
from lineal import SparkConf, SparkContext

@dataclass(frozen=True)
class Place:
    city: str
    floor: int | None = None
    note: object = field(default=None, compare=False)

class Colour(enum.Enum):
    RED = 1
    BLUE = 2

class Marker:
    pass

def function():
    pass

conf = SparkConf().set("spark.python.use.daemon", "false")
sc = SparkContext("local[3]", conf=conf)
families = [
    [None], [(7, None)], [(7, 1)], [(7, 1), (7, None)], [Place("Oslo"), Place("Oslo", 2)],
    list(Colour), [Marker, int, len, (Marker, 1)], [frozenset({None, 1}), ((None,), "a")],
    [uuid.UUID(int=5), decimal.Decimal("1.5"), datetime.date(2020, 1, 1), ..., b"x"],
    [range(3, 4), range(0), range(1, 10**30, 7), (1, list[int]), int | None, typing.List[str]],
    [re.compile("a+"), fractions.Fraction(1, 3), pathlib.Path("a"), 2j],
]
for keys in [*families, sum(families[3:], [None])]:
    # Some partitions hold the first key alone, and so take the quick way.
    pairs = [(key, 1) for key in keys * 12 + keys[:1] * 12]
    counts = sc.parallelize(pairs, 12).reduceByKey(add, 11).collect()
    assert len(counts) == len(keys), counts
    assert dict(counts) == {key: 12 for key in keys} | {keys[0]: 24}
assert sc.parallelize([Colour.RED] * 4).distinct().first() is Colour.RED
"""


def test_keys_that_hash_by_address_give_one_row_each(run_script):
    run_script(AWKWARD_KEYS)


@pytest.mark.parametrize("seed", ["", "random", "77"])
def test_string_keys_meet_across_a_replaced_worker(start_separate, monkeypatch, seed):
    monkeypatch.setenv("PYTHONHASHSEED", seed)
    sc = start_separate()
    words = sc.parallelize([(f"w{n}", n) for n in range(50)], 3)
    before = words.partitionBy(7)
    before.count()
    kill_workers(sc)
    assert before.join(words.partitionBy(7)).count() == 50
    assert [before.lookup(f"w{n}") for n in range(10)] == [[n] for n in range(10)]


@pytest.mark.parametrize("partitions", [1, 7, 129])
def test_equal_keys_of_different_types_join(sc, partitions):
    Point = namedtuple("Point", "x y")
    left = sc.parallelize([(n, "l") for n in range(10)] + [(Point(1, None), "l")])
    right = sc.parallelize([(float(n), "r") for n in range(10)] + [((1.0, None), "r")])
    joined = left.join(right, partitions).collect()
    assert Counter(joined) == Counter((key, ("l", "r")) for key in [*range(10), (1, None)])


def test_nan_keys_always_reach_the_same_partition(start_separate):
    sc = start_separate()
    pairs = sc.range(20, numSlices=4).map(lambda n: (float("nan"), n)).partitionBy(5)
    assert pairs.glom().map(len).collect() == [20, 0, 0, 0, 0]
    assert all(map(math.isnan, pairs.keys().collect()))


@pytest.mark.parametrize("operation", ["groupByKey", "distinct", "reduceByKey", "join"])
def test_an_unhashable_key_is_named_with_its_operation(sc, operation):
    pairs = sc.parallelize([([1], 2)])
    arguments = {"reduceByKey": [add], "join": [pairs]}.get(operation, [])
    with pytest.raises(JobFailedError, match=rf"(?s){operation} at test_keys.*must be hashable"):
        getattr(pairs, operation)(*arguments).collect()


def own_hash(of):
    class Key:
        def __init__(self, name):
            self.name = name

        def __eq__(self, other):
            return self.name == other.name

        def __hash__(self):
            return hash(of(self))

    return Key


@pytest.mark.local_only
def test_a_key_with_its_own_hash_works(sc):
    Key = own_hash(lambda key: (key.name, None))
    assert sc.range(100, numSlices=5).map(lambda n: Key(n % 10)).distinct().count() == 10


def test_machines_agree_on_a_users_hash_or_refuse_it(start_separate):
    Key = own_hash(lambda key: (key.name, None))
    keys = start_separate().range(100, numSlices=20).map(lambda n: Key(n % 10))
    if sys.version_info >= (3, 12):
        assert keys.distinct().count() == 10
    else:
        with pytest.raises(JobFailedError, match=r"cluster needs 3\.12"):
            keys.distinct().count()


def test_a_librarys_hash_that_depends_on_an_address_is_refused(start_separate):
    keys = start_separate().range(200, numSlices=50).map(lambda _: inspect.signature(abs))
    with pytest.raises(JobFailedError, match="disagree on the hash of keys of type Signature"):
        keys.distinct(8).count()


def test_a_hash_that_depends_on_an_address_is_refused(start_separate):
    sc = start_separate()
    Key = own_hash(lambda key: (type(key), key.name))
    keys = sc.range(1000, numSlices=200).map(lambda n: Key(n % 10))
    with pytest.raises(JobFailedError, match="disagree on the hash"):
        keys.distinct(8).count()
