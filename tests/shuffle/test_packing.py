"""Packed batches come back as pickle would have given them."""

import pickle
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.pipeline.pairs import Pairs
from lineal.resultiterable import ResultIterable
from lineal.serialization import dumps
from lineal.shuffle.packing import packed, unpacked

Point = namedtuple("Point", "x y")


class Labelled(Point):
    pass


@dataclass(frozen=True)
class Plain:
    value: object


@dataclass(slots=True)
class Slotted:
    value: object


@dataclass
class Custom:
    value: object

    def __setstate__(self, state):
        self.value = "restored"


def labelled(n):
    point = Labelled(n, n)
    point.label = n
    return point


MAKERS = [
    int,
    lambda n: Point(n, [n]),
    labelled,
    Plain,
    lambda n: Plain([n]),
    Slotted,
    Custom,
    lambda n: ResultIterable([n] * n),
    lambda n: np.array([n, 1]),
    lambda n: np.array([n, 1], ["f4", ">i2"][n % 2]),
    lambda n: np.array([n, 1], ">i2"),
    lambda n: np.arange(n),
    lambda n: np.array(n),
    lambda n: np.array(["a" * n]),
    lambda n: np.ma.array([n, 1], mask=[1, 0]),
    lambda n: np.asfortranarray([[n, 1], [2, 3]]),
    lambda n: (n, (np.array([0.5, n]), Plain(n))),
    lambda n: (Point(n, n),) * n,
]


def shape(value):
    if isinstance(value, np.ndarray):
        return type(value), value.dtype.str, value.tolist(), value.flags.writeable
    members = list(map(shape, value)) if isinstance(value, tuple | list) else repr(value)
    return type(value), members, repr(getattr(value, "__dict__", None))


@settings(max_examples=600)
@given(
    st.sampled_from(MAKERS),
    st.sampled_from(MAKERS),
    st.lists(st.integers(0, 3), min_size=8),
    st.booleans(),
)
def test_packing_changes_nothing(make, make_odd, numbers, uniform):
    records = [*map(make, numbers), (make if uniform else make_odd)(1)]
    for batch in (records, Pairs(records, records[::-1])):
        expected = pickle.loads(dumps(list(batch)))
        assert shape(list(unpacked(dumps(packed(batch))))) == shape(expected)


def test_like_records_are_packed_and_share_nothing():
    arrays, instances = [np.zeros(2)] * 9, [Plain(1)] * 9
    for records in (arrays, instances, [Point(1, 2)] * 9):
        assert packed(records) is not records
    first, second, *_ = unpacked(dumps(packed(arrays)))
    assert first.base is None and not np.shares_memory(first, second)
    first, second, *_ = unpacked(dumps(packed(instances)))
    assert vars(first) is not vars(second)
