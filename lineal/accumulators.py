"""Variables that tasks can only add to, and only the driver can read."""

from __future__ import annotations

import copy
import itertools
import pickle
import weakref
from typing import Any, Generic, TypeVar

from lineal.errors import UsageError
from lineal.taskcontext import TaskContext

T = TypeVar("T")

_ids = itertools.count()
_in_driver: weakref.WeakValueDictionary[int, Accumulator[Any]] = weakref.WeakValueDictionary()


class AccumulatorParam(Generic[T]):
    """How to add values of some type.

    >>> class Union(AccumulatorParam):
    ...     def zero(self, value):
    ...         return set()
    ...     def addInPlace(self, value1, value2):
    ...         return value1 | value2
    >>> letters = sc.accumulator(set(), Union())
    >>> sc.parallelize(["ab", "bc"]).foreach(lambda word: letters.add(set(word)))
    >>> sorted(letters.value)
    ['a', 'b', 'c']
    """

    def zero(self, value: T) -> T:
        """An empty value of the same shape as `value`."""
        raise NotImplementedError

    def addInPlace(self, value1: T, value2: T) -> T:
        """The sum. It may be `value1`, altered."""
        raise NotImplementedError


class AddingAccumulatorParam(AccumulatorParam[T]):
    """Adds with `+=`."""

    def __init__(self, zero_value: T) -> None:
        self.zero_value = zero_value

    def zero(self, value: T) -> T:
        return self.zero_value

    def addInPlace(self, value1: Any, value2: T) -> Any:
        value1 += value2
        return value1


INT_ACCUMULATOR_PARAM = AddingAccumulatorParam(0)
FLOAT_ACCUMULATOR_PARAM = AddingAccumulatorParam(0.0)
COMPLEX_ACCUMULATOR_PARAM = AddingAccumulatorParam(0j)


class Accumulator(Generic[T]):
    """Made by `SparkContext.accumulator`. A task that is lost and run again counts once.

    >>> blanks = sc.accumulator(0)
    >>> sc.parallelize(["a", "", ""]).foreach(lambda line: blanks.add(not line))
    >>> blanks.value
    2
    """

    def __init__(self, aid: int | None, value: T, accum_param: AccumulatorParam[T]) -> None:
        self.aid = next(_ids) if aid is None else aid
        self.accum_param = accum_param
        self._value = value  # in a task, the zero to start from
        if TaskContext._current is None:
            _in_driver[self.aid] = self

    @property
    def value(self) -> T:
        """The total of all jobs that have ended.

        >>> sc.accumulator(1.5).value
        1.5
        """
        self._require_driver()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        self._require_driver()
        self._value = value

    def add(self, term: T) -> None:
        """Add to the total.

        >>> total = sc.accumulator(0)
        >>> sc.range(5).foreach(total.add)
        >>> total.value
        10
        """
        task, aid = TaskContext._current, self.aid
        if task is None:
            self._value = self.accum_param.addInPlace(self._value, term)
        else:
            updates = task._updates
            so_far = updates[aid] if aid in updates else copy.deepcopy(self._value)
            updates[aid] = self.accum_param.addInPlace(so_far, term)

    def __iadd__(self, term: T) -> Accumulator[T]:
        self.add(term)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.aid, self.accum_param.zero(self._value), self.accum_param)

    def __str__(self) -> str:
        return str(self._value)

    def __repr__(self) -> str:
        return f"Accumulator<id={self.aid}, value={self._value}>"

    def _require_driver(self) -> None:
        if TaskContext._current is not None:
            raise UsageError("a task can add to an accumulator, but only the driver has its value")


def _restore(aid: int, zero: T, accum_param: AccumulatorParam[T]) -> Accumulator[T]:
    return _in_driver.get(aid) or Accumulator(aid, zero, accum_param)


def apply_updates(updates: bytes) -> None:
    for aid, term in pickle.loads(updates).items():
        if accumulator := _in_driver.get(aid):
            accumulator.add(term)
