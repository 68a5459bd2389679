"""One call of a function: what its binder is told, and what it builds its result with."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from lineal.serialization import dumps_code
from lineal.sql.errors import AnalysisException, UnsupportedOperationException
from lineal.sql.kernel.constants import evaluate, has_literals
from lineal.sql.library import casts, coercion
from lineal.sql.library.registry import Function, Parameter, functions
from lineal.sql.plans import expressions as e
from lineal.sql.plans.expressions import Attribute, Expr, Literal
from lineal.sql.plans.literals import literal_text
from lineal.sql.plans.logic import all_of
from lineal.sql.plans.types import INT, type_sql
from lineal.sql.settings import Settings
from lineal.types.arrow import to_arrow
from lineal.types.datatypes import ArrayType, DataType
from lineal.types.to_python import to_values

_MOST_PARAMETERS = 8


class Callback(NamedTuple):
    """A lambda among the arguments, whose body is resolved once its variables are known."""

    arity: int
    body: Callable[..., Expr]


class Site:
    def __init__(self, settings: Settings, name: str = "", depth: list[int] | None = None) -> None:
        self.settings, self.name = settings, name
        # What an operation does when it fails: `ansi` raises, `try` gives null, `legacy` varies.
        self.mode = "ansi" if settings.ansi else "legacy"
        self.labels: list[str] = []  # of the arguments
        self.names: list[str | None] = []  # of those that have one, as columns do
        self.label: str | None = None  # a binder may set it
        self.distinct = False
        self.where: Expr | None = None
        # A binder that honours one of these resets it; if it does not, the call is refused.
        self.ignore_nulls = False
        self.keywords: list[str] = []  # the names of the last arguments, if they were given so
        self.order: Sequence[Expr] = ()
        self.order_labels: list[str] = []
        self.respect_nulls = False
        self.over: Callable[[e.Aggregation, e.Frame | None], Expr] | None = None
        self.aggregated = False
        self._depth = [0] if depth is None else depth  # of lambdas

    def bind(self, function: Function, arguments: Sequence[Any]) -> Expr:
        """Check and coerce the arguments, and run the function's binder."""
        bound, rest = [], list(arguments)
        for parameter in function.parameters:
            if parameter.variadic:
                bound += [self._argument(parameter, each) for each in rest]
                rest = []
            elif rest:
                bound.append(self._argument(parameter, rest.pop(0)))
            elif parameter.default:
                bound.append(self._argument(parameter, parameter.default))
                self.labels.append(literal_text(parameter.default))
            elif parameter.optional:
                bound.append(None)
            else:
                rest = [None]
                break
        if rest:
            raise self.wrong_count(len(arguments), function.signature)
        result = function.bind(self, *bound)
        if self.label is None:
            usual = f"{self.name}({'DISTINCT ' * self.distinct}{', '.join(self.labels)})"
            self.label = function.label.format(*self.labels) if function.label else usual
        return result

    def _argument(self, parameter: Parameter, given: Any) -> Any:
        if isinstance(given, Callback) != (parameter.kinds == ("lambda",)):
            wanted = "no lambda" if isinstance(given, Callback) else "a lambda"
            raise self.mismatch(f"`{parameter.name}` must be {wanted}")
        if isinstance(given, Callback):
            return given
        value = self.expect(given, *parameter.kinds, what=f"`{parameter.name}`")
        return self.constant(value, f"`{parameter.name}`") if parameter.constant else value

    # Errors

    def mismatch(self, why: str, kind: str = "UNEXPECTED_INPUT_TYPE") -> AnalysisException:
        call = f"{self.name}({', '.join(self.labels)})" if any(self.labels) else self.name
        return AnalysisException(f"[DATATYPE_MISMATCH.{kind}] Cannot resolve {call}: {why}")

    def wrong_count(self, count: int, takes: str) -> AnalysisException:
        return AnalysisException(
            f"[WRONG_NUM_ARGS.WITHOUT_SUGGESTION] `{self.name}` takes ({takes}), "
            f"and was given {count} argument{'s' * (count != 1)}"
        )

    def unsupported(self, what: str) -> UnsupportedOperationException:
        return UnsupportedOperationException(f"`{self.name}` does not support {what}")

    # Types

    def cast(self, value: Expr, kind: DataType, mode: str | None = None) -> Expr:
        return casts.cast(self, value, kind, mode or self.mode)

    def expect(self, value: Expr, *kinds: str, what: str = "an argument") -> Expr:
        """The value as one of some `coercion.KINDS`."""
        kind = coercion.implicit(value.type, kinds)
        if kind is None:
            raise self.mismatch(f"{what} must be {' or '.join(kinds)}, not {type_sql(value.type)}")
        return self.cast(value, kind)

    def common(self, *values: Expr) -> list[Expr]:
        """The values in the one type that holds them all."""
        kind = coercion.common([each.type for each in values], self.settings)
        if kind is None:
            types = ", ".join(dict.fromkeys(type_sql(each.type) for each in values))
            raise self.mismatch(f"{types} have no common type", "DATA_DIFF_TYPES")
        return [self.cast(each, kind) for each in values]

    def constant(self, value: Expr, what: str = "an argument") -> Literal:
        if not (value.is_constant and has_literals(value.type)):
            raise self.mismatch(f"{what} must be a constant", "NON_FOLDABLE_INPUT")
        return evaluate([value])[0]

    # Results

    def apply(self, name: str, *arguments: Any, mode: str | None = None) -> Expr:
        """Another function's result. An aggregate is subject to this call's modifiers."""
        inner = Site(self.settings, name, self._depth)
        inner.mode, inner.labels = mode or self.mode, [""] * len(arguments)
        inner.names, inner.label = [None] * len(arguments), ""
        inner.distinct, inner.where, inner.over = self.distinct, self.where, self.over
        result = inner.bind(functions()[name], arguments)
        self.aggregated = self.aggregated or inner.aggregated
        return result

    def native(
        self, code: str, kind: DataType, *arguments: Expr, nullable: bool | None = None, **more: Any
    ) -> Expr:
        """Kernel code. No value may be written into it: pass a `Literal` as an argument.

        By default it is nullable if an argument is. `more` has other fields of `Operation`.
        """
        if nullable is None:
            nullable = any(each.nullable for each in arguments)
        operation = e.Operation(more.pop("name", self.name), code, **more)
        return e.Call(operation, arguments, kind, nullable)

    def per_batch(
        self,
        function: Callable[..., pa.Array],
        kind: DataType,
        *arguments: Expr,
        fast: str = "",
        traits: int = 0,
        **more: Any,
    ) -> Expr:
        """Python, from arrays in the types of `to_arrow` to one. Without arguments it gets a count.

        If `fast` is given, that code comes first, and Python sees only the rows for which it is
        null and no argument is.
        """
        # A function with state is equal to no other.
        key = object() if traits & e.VOLATILE else dumps_code(function)
        python = e.Python(key, function)
        code = "{py}"
        if fast:
            present = " AND ".join([f"{{{n}}} IS NOT NULL" for n in range(len(arguments))])
            code = f"coalesce({fast}, CASE WHEN {present} THEN {{py}} END)"
        traits |= 0 if fast else e.PYTHON
        return self.native(code, kind, *arguments, python=python, traits=traits, **more)

    def per_row(
        self,
        function: Callable[..., Any],
        kind: DataType,
        *arguments: Expr,
        nulls: bool = False,
        **more: Any,
    ) -> Expr:
        """As `per_batch`, for Python's values. A null argument gives null, unless `nulls`."""
        by_row = partial(_by_row, function, to_arrow(kind), nulls)
        return self.per_batch(by_row, kind, *arguments, **more)

    def aggregate(
        self,
        reduction: e.Reduction,
        kind: DataType,
        *arguments: Expr,
        nullable: bool = True,
        where: Expr | None = None,
        order: Sequence[Expr] = (),
        frame: e.Frame | None = None,
    ) -> Expr:
        """An aggregation with this call's DISTINCT, FILTER and OVER. `frame` is one it requires."""
        conditions = [each for each in (self.where, where) if each]
        where = all_of(conditions) if conditions else None
        made = e.Aggregation(reduction, arguments, kind, nullable, self.distinct, where, order)
        self.aggregated = True
        if self.over:
            return self.over(made, frame)
        if any(each.traits & e.AGGREGATE for each in made.children):
            raise AnalysisException(
                f"[NESTED_AGGREGATE_FUNCTION] The arguments of `{self.name}` cannot hold another "
                "aggregate function. Compute the inner one in a subquery"
            )
        return made

    def lambda_of(self, body: Callable[..., Expr], *variables: tuple[DataType, bool]) -> e.Lambda:
        """A lambda whose variables have these types and nullabilities."""
        # Ids go by depth, so that a lambda that is written twice is the same expression.
        first = -1 - self._depth[0] * _MOST_PARAMETERS
        parameters = [Attribute("x", *each, id=first - n) for n, each in enumerate(variables)]
        self._depth[0] += 1
        try:
            return e.Lambda(parameters, body(*parameters))
        finally:
            self._depth[0] -= 1

    def let(self, value: Expr, body: Callable[[Expr], Expr]) -> Expr:
        """`body(value)`, with the value computed once however often the body uses it."""
        if not value.children and not value.traits & e.VOLATILE:
            return body(value)
        function = self.lambda_of(body, (value.type, value.nullable))
        code, nullable = "invoke({0}, {1})", function.nullable
        return self.native(code, function.type, function, value, nullable=nullable, name="let")

    def each(self, array: Expr, body: Callable[[Expr], Expr]) -> Expr:
        """The array of what `body` makes of each item."""
        assert isinstance(array.type, ArrayType)
        function = self.lambda_of(body, (array.type.elementType, array.type.containsNull))
        kind, code = ArrayType(function.type, function.nullable), "list_transform({0}, {1})"
        return self.native(code, kind, array, function, nullable=array.nullable, name="transform")

    def generator(
        self, array: Expr, columns: Callable[[Expr, Expr], Sequence[tuple[str, Expr]]]
    ) -> Expr:
        """A row for each item, with the named `columns` of the item and its position."""
        assert isinstance(array.type, ArrayType)
        outer = self.name.endswith("_outer")
        item = Attribute("_item", array.type.elementType, outer or array.type.containsNull)
        position = Attribute("_position", INT, outer)
        return e.Generator(array, item, position, columns(item, position), outer)


def _by_row(
    function: Callable[..., Any], kind: pa.DataType, nulls: bool, *arrays: pa.Array
) -> pa.Array:
    columns = [to_values(each) for each in arrays]
    if nulls or not any(each.null_count for each in arrays):
        return pa.array(list(map(function, *columns)), kind)
    return pa.array([None if None in row else function(*row) for row in zip(*columns)], kind)
