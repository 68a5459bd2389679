"""`Row`, a tuple whose items have names."""

from __future__ import annotations

from collections import _tuplegetter  # type: ignore[attr-defined]
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, ClassVar


class Row(tuple[Any, ...]):
    """A record. Give values by name, or give names to get something that makes such rows.

    >>> row = Row(name="Ada", born=1815)
    >>> row.name, row["born"], row[0]
    ('Ada', 1815, 'Ada')
    >>> Row("x", "y")(1, 2)
    Row(x=1, y=2)
    """

    # The names live in a subclass for each list of them, so a row costs no more than a tuple.
    __slots__ = ()
    __fields__: ClassVar[list[str]]
    __names__: ClassVar[tuple[str, ...] | None] = None

    def __new__(cls, /, *args: Any, **kwargs: Any) -> Row:
        if args and kwargs:
            raise ValueError("a Row takes values by position or by name, not both")
        if kwargs:
            return tuple.__new__(row_class(tuple(kwargs)), kwargs.values())
        return tuple.__new__(cls, args)

    def asDict(self, recursive: bool = False) -> dict[str, Any]:
        """The row as a dict; with `recursive`, the rows inside it too.

        >>> Row(at=Row(x=1)).asDict(recursive=True)
        {'at': {'x': 1}}
        """
        if self.__names__ is None:
            raise TypeError("a Row without names cannot become a dict")
        return dict(zip(self.__names__, map(_plain, self) if recursive else self))

    def __call__(self, *values: Any) -> Row:
        if len(values) > len(self):
            raise ValueError(f"{len(values)} values are too many for {self!r}")
        return create_row(self, values)

    def __contains__(self, item: object) -> bool:
        return item in (tuple(self) if self.__names__ is None else self.__names__)

    def __getitem__(self, item: Any) -> Any:
        if not isinstance(item, str):
            return tuple.__getitem__(self, item)
        try:
            return tuple.__getitem__(self, (self.__names__ or ()).index(item))
        except IndexError:
            raise KeyError(item) from None
        except ValueError:
            raise ValueError(self._missing(item)) from None

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(self._missing(name))

    def __setattr__(self, name: str, value: Any) -> None:
        if name != "__fields__":
            raise RuntimeError("a Row is read-only")
        object.__setattr__(self, "__class__", row_class(tuple(value)))

    def __reduce__(self) -> tuple[Any, ...]:
        if self.__names__ is None:
            return Row, tuple(self)
        return create_row, (self.__names__, tuple(self))

    def __repr__(self) -> str:
        if self.__names__ is None:
            return f"<Row({', '.join(map(repr, self))})>"
        return f"Row({', '.join([f'{k}={v!r}' for k, v in zip(self.__names__, self)])})"

    def _missing(self, name: str) -> str:
        return f"this Row has no field {name!r}, only {list(self.__names__ or ())}"


def create_row(names: Sequence[str], values: Iterable[Any]) -> Row:
    """Stored pickles name this function, so it must keep its place and its signature."""
    return tuple.__new__(row_class(tuple(names)), values)


@lru_cache(maxsize=4096)
def row_class(names: tuple[str, ...]) -> type[Row]:
    """The subclass for rows with these names. Make its rows with `tuple.__new__`."""
    # The accessor of named tuples runs in C, and does not go through `__getitem__`.
    members: dict[str, Any] = {
        name: _tuplegetter(index, None)
        for index, name in reversed(list(enumerate(names)))
        if isinstance(name, str) and not name.startswith("__") and not hasattr(Row, name)
    }
    members.update(__slots__=(), __fields__=list(names), __names__=names, __module__=__name__)
    return type("Row", (Row,), members)


def _plain(value: Any) -> Any:
    if isinstance(value, Row):
        return value.asDict(recursive=True)
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value
