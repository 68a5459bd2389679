"""One generated loop for a run of steps and whatever consumes their output.

Word count becomes, less the prefix that keeps these names apart from the user's:

    for chunk in chunks:
        for v1 in chunk:
            v2 = split(v1)
            for v3 in v2:
                v4 = 1
                v5 = table.get(v3, missing)
                ...

No generator is stacked on another, no tuple is built only to be taken apart, and simple functions
are not even called. The loop is itself a generator, so a `StopIteration` from a user's function
becomes an error and cannot pass for the end of the data.
"""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any, NamedTuple, cast

from lineal.memory import gauge
from lineal.pipeline.inlining import NAMES, PREFIX, Expression, Frame, expression_of
from lineal.pipeline.recovery import inner_code
from lineal.pipeline.steps import Function, Kind, Step

FILE_NAME = "<lineal loop>"
MOST_STEPS = 16  # Python nests at most 20 loops

_ORIGINS = f"{PREFIX}origins"
_HEADER_LINES = 2
_SOURCE_LINES = 2


class Origin(NamedTuple):
    """Whose code a generated line stands for."""

    site: str
    frame: Frame | None


def origin_of(frame: FrameType, line: int) -> Origin | None:
    """The origin of a line in a traceback, if the frame is that of a generated loop."""
    if frame.f_code.co_filename != FILE_NAME or line <= _HEADER_LINES:
        return None
    origins: list[Origin] = frame.f_locals[_ORIGINS]
    index = line - _HEADER_LINES - 1
    return origins[index] if index < len(origins) else None


class Loop:
    """A loop being written. The consumer adds its own lines to the innermost body, and runs it."""

    def __init__(self, steps: Iterable[Step] = ()) -> None:
        self._lines: list[str] = []
        self._origins: list[Origin] = []
        self._arguments: dict[str, Any] = {_ORIGINS: self._origins, **NAMES}
        self._cells: dict[str, CellType] = {}
        self._globals: dict[str, Any] | None = None
        self._numbers = itertools.count()
        self._depth = 0
        self._site = ""
        self._temporaries = [f"{PREFIX}chunk"]
        self._ending = ""
        # The current record: one variable, or several if it is a tuple that was never built.
        self._record: tuple[str, ...] = (self.variable(),)
        self._enter(f"for {PREFIX}chunk in {PREFIX}chunks:")
        self._enter(f"for {self._record[0]} in {PREFIX}chunk:")
        for step in steps:
            self._add(step)
        self._site = ""

    def variable(self) -> str:
        """A local variable that lasts for one record."""
        self._temporaries.append(self._name())
        return self._temporaries[-1]

    def _name(self) -> str:
        return f"{PREFIX}{next(self._numbers)}"

    def bind(self, value: Any) -> str:
        """A local variable that starts as `value`."""
        name = self._name()
        self._arguments[name] = value
        return name

    def line(self, text: str, frame: Frame | None = None) -> None:
        self._lines.append(" " * self._depth + text)
        self._origins.append(Origin(self._site, frame))

    def _enter(self, header: str) -> None:
        self.line(header)
        self._depth += 1

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self._enter(header)
        yield
        self._depth -= 1

    def finally_yield(self, variable: str) -> None:
        """Yield a variable after the last record."""
        self._ending = f"yield {variable}"

    def record(self) -> str:
        """A variable that holds the current record."""
        if len(self._record) > 1:
            items, self._record = self._record, (self.variable(),)
            self.line(f"{self._record[0]} = {', '.join(items)}")
        return self._record[0]

    def pair(self, loose: bool = False) -> tuple[str, ...]:
        """Variables that hold the record's key and value. If `loose`, it may have more items."""
        if len(self._record) != 2:
            record, self._record = self.record(), (self.variable(), self.variable())
            names = ", ".join(self._record)
            if loose:
                self.line(f"{names} = {record}[0], {record}[1]")
            elif len(self._lines) == _SOURCE_LINES:  # `zip` then reuses one tuple
                self._lines[-1] = self._lines[-1].replace(f"for {record} ", f"for {names} ")
            else:
                self.line(f"{names} = {record}")
        return self._record

    def call(self, function: Function, *arguments: str) -> str:
        """A variable that holds the function's result for these, or else for the record."""
        return self._call(function, arguments, split=False)[0]

    def pause_each_tick(self) -> None:
        """Yield whenever memory is due for a look."""
        clock, seen = self.bind(gauge.clock), self.bind(gauge.tick)
        self.line(f"if {clock}.tick is not {seen}: yield; {seen} = {clock}.tick")

    def compile(self) -> Callable[[Iterable[Iterable[Any]]], Iterator[Any]]:
        """The generator function that runs this loop over some chunks of records."""
        # A record that outlived its chunk would leave holes all over the memory that was freed.
        lines = [*self._lines, f" {' = '.join(self._temporaries)} = None", self._ending]
        code = _compile(
            f"def outer({', '.join(self._cells)}):\n"
            f" def loop({', '.join(self._arguments)}, {PREFIX}chunks):\n"
            + "".join(f"  {line}\n" for line in lines)
        )
        cells = tuple(self._cells[name] for name in code.co_freevars)
        function = FunctionType(code, self._globals or {}, closure=cells)
        return functools.partial(function, *self._arguments.values())

    def _add(self, step: Step) -> None:
        kind, function = step
        self._site = function.site
        if kind is Kind.MAP:
            self._record = self._call(function, (), split=True)
        elif kind is Kind.FILTER:
            self.line(f"if not {self.call(function)}: continue")
        elif kind is Kind.FLAT_MAP:
            self._record = (self._each(self.call(function)),)
        elif kind is Kind.KEY_BY:
            self._record = (self.call(function), self.record())
        else:
            key, value = self.pair(loose=True)
            value = self.call(function, value)
            self._record = (key, value if kind is Kind.MAP_VALUES else self._each(value))

    def _each(self, items: str) -> str:
        item = self.variable()
        self._enter(f"for {item} in {items}:")
        return item

    def _call(self, function: Function, arguments: tuple[str, ...], split: bool) -> tuple[str, ...]:
        self._site = function.site
        expression = self._inlinable(function, len(arguments) or 1)
        if expression is None:
            result, given = self.variable(), ", ".join(arguments) or self.record()
            self.line(f"{result} = {self.bind(function.call)}({given})")
            return (result,)
        own = [self.variable() for _ in range(expression.locals)]
        expression = self._named(expression, function, arguments, own)
        for statement, frame in expression.before:
            self.line(statement, frame)
        results = []
        for source in expression.items if split and expression.items else [expression.source]:
            if source in (*(arguments or self._record), *own):
                results.append(source)
            else:
                results.append(self.variable())
                self.line(f"{results[-1]} = {source}", expression.frame)
        # As on a return: a file that only a local holds must be closed before the next step.
        if spent := [name for name in own if name not in results]:
            self.line(f"del {', '.join(spent)}")
        return tuple(results)

    def _inlinable(self, function: Function, arity: int) -> Expression | None:
        expression = expression_of(function, arity)
        if expression and expression.uses_globals:
            # The loop runs in the function's own globals, and can have only one set of them.
            namespace = cast(FunctionType, function.call).__globals__
            if self._globals is not None and self._globals is not namespace:
                return None
            self._globals = namespace
        return expression

    def _named(
        self, expression: Expression, function: Function, arguments: tuple[str, ...], own: list[str]
    ) -> Expression:
        """The expression in this loop's variables."""
        items: tuple[str, ...] = ()
        if not arguments and len(self._record) > 1:
            read = expression.items_read()
            items = self._record if read is not None and read <= len(self._record) else ()
        names = list(arguments) or ["" if items else self.record()]
        if type(call := function.call) is FunctionType:
            if omitted := call.__code__.co_argcount - len(names):
                names += map(self.bind, (call.__defaults__ or ())[-omitted:])
            cells = {self._name(): cell for cell in call.__closure__ or ()}
            self._cells |= cells
            names += [*cells, *own]

        def name_of(index: int, item: int | None) -> str:
            if item is None:
                return names[index]
            return items[item] if items else f"{names[index]}[{item}]"

        return expression.renamed(name_of)


@functools.lru_cache(maxsize=512)
def _compile(source: str) -> CodeType:
    return inner_code(source, FILE_NAME)
