"""Packed batches come back as pickle would have given them."""

import copyreg
import pickle
from collections import namedtuple
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.pipeline.pairs import Pairs
from lineal.resultiterable import ResultIterable
from lineal.serialization import Dumper, TooLargeError, dumps
from lineal.shuffle.packing import bundled, packed, unpacked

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


@dataclass
class Doubling:
    value: object

    def __setattr__(self, name, value):
        vars(self)[name] = value * 2


@dataclass
class Guarded:
    @property
    def value(self):
        return 0


def having(kind, **state):
    record = object.__new__(kind)
    vars(record).update(state)
    return record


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
    lambda n: having(Plain, value=1, **dict.fromkeys("ab"[: n % 2], n)),
    lambda n: having(Guarded, **dict.fromkeys(["ab", "ba", "a", "b"][n], n)),
    lambda n: having(Guarded),
    lambda n: having(Guarded, value=n),
    Doubling,
    Slotted,
    Custom,
    lambda n: {1: (n,)},
    lambda n: np.array([n], np.dtype("i8", metadata={"unit": "m"})),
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
        return type(value), repr(value.dtype.descr), value.tolist(), value.flags.writeable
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


@given(st.lists(st.tuples(st.sampled_from(MAKERS), st.integers(1, 12), st.booleans()), min_size=1))
def test_a_bundle_holds_the_records_of_its_blocks(parts):
    dumper, blocks = Dumper(), []
    for make, count, keyed in parts:
        records = [make(n % 4) for n in range(count)]
        blocks.append(dumper.dumps(packed(Pairs(records, records) if keyed else records), None)[0])
    expected = [record for block in blocks for record in unpacked(block)]
    assert shape(list(unpacked(bundled(blocks)))) == shape(expected)


def test_a_dumper_remembers_nothing(monkeypatch):
    dumper, value = Dumper(), [["shared"] * 2, Plain(1), np.asfortranarray(np.eye(200)[:, :99])]
    first = dumper.dumps(value, None)
    with pytest.raises(TooLargeError):
        dumper.dumps(value, 10)
    assert dumper.dumps(value, None) == dumper.dumps(value, None) == first
    assert shape(pickle.loads(first[0])) == shape(value)
    monkeypatch.setitem(copyreg.dispatch_table, Plain, lambda _: (str, ("registered",)))
    assert pickle.loads(dumper.dumps(value, None)[0])[1] == "registered"
