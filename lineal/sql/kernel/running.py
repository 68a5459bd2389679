"""Running a query. A process keeps its connections, since opening one takes longer than a task."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from inspect import Parameter, Signature
from typing import Any

import duckdb
import pyarrow as pa

from lineal.io.errors import MalformedInputError
from lineal.memory import gauge
from lineal.sql.kernel import profiles
from lineal.sql.kernel.codegen import Query
from lineal.sql.kernel.expressions import PythonCall, quoted
from lineal.sql.kernel.failures import INTERNAL, translated
from lineal.sql.kernel.inputs import Split
from lineal.sql.kernel.transport import BATCH_ROWS
from lineal.sql.kernel.types import kernel_arrow, kernel_schema, kernel_type, relabel, retype
from lineal.types.arrow import to_arrow
from lineal.types.datatypes import DataType

# The rest of a task's memory is for the interpreter and for the batches on their way in and out.
_MEMORY_SHARE = 0.6
_LEAST_MEMORY = 96 << 20
_CONFIG: dict[str, Any] = {
    "threads": 1,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "enable_external_file_cache": False,
}
# The planner has chosen the joins, and an input can be read only once.
_UNWANTED = "join_order,build_side_probe_side,window_self_join,self_join_aggregate"
# Looking for what an expression computes twice takes the square of its depth.
_DEEPEST_SHARED = 100
_SETUP = "SET TimeZone = 'UTC'; SET max_expression_depth = 100000; SET enable_progress_bar = false"

_idle: list["_Connection"] = []
_numbers = itertools.count()


class _Connection:
    def __init__(self) -> None:
        scratch = gauge.spill_directory
        spills = os.path.join(scratch, f"kernel-{os.getpid()}-{next(_numbers)}") if scratch else ""
        self._spills, self._spilled = spills, 0
        self.database = duckdb.connect(config=_CONFIG)
        self.database.execute(f"{_SETUP}; SET temp_directory = {quoted(spills)}")
        self._settings = ""

    def configure(self, query: Query, cores: int, profiled: bool) -> None:
        memory = max(int(gauge.budget * cores * _MEMORY_SHARE), _LEAST_MEMORY)
        unwanted = _UNWANTED + ",common_subexpressions" * (query.depth > _DEEPEST_SHARED)
        settings = f"SET threads = {1 if query.serial else cores}; SET memory_limit = '{memory}B'; "
        settings += f"SET disabled_optimizers = '{unwanted}'"
        # It cannot tell how large its inputs are, and would take them for small enough to pair up.
        few = 0 if query.range_join else 1 << 60
        settings += f"; SET nested_loop_join_threshold = {few}; SET merge_join_threshold = 0"
        settings += f"; {profiles.SETTINGS}" if profiled else "; RESET enable_profiling"
        if settings != self._settings:
            self.database.execute(settings)
            self._settings = settings

    @contextmanager
    def counting_spills(self) -> Iterator[None]:
        self._spilled = 0
        gauge.lookouts.append(self._look)
        try:
            yield
        finally:
            gauge.lookouts.remove(self._look)
            gauge.spilled_bytes += self._spilled

    def _look(self) -> None:
        with os.scandir(self._spills) as files:
            self._spilled = max(self._spilled, sum([each.stat().st_size for each in files]))


def run(
    query: Query,
    splits: Sequence[Split],
    partition: int = 0,
    cores: int = 1,
    profile: profiles.Profile | None = None,
) -> Iterator[pa.RecordBatch]:
    """The query's rows. An input may itself be running a query, on another connection."""
    try:
        connection = _idle.pop()
    except IndexError:
        connection = _Connection()
    database, raised = connection.database, list[BaseException]()
    try:
        with ExitStack() as stack:
            connection.configure(query, cores, profile is not None)
            stack.enter_context(connection.counting_spills())
            views = []
            for number, (split, types) in enumerate(zip(splits, query.inputs)):
                name = f"input_{number}"
                if text := stack.enter_context(split.query()):
                    views.append(f"{name} AS NOT MATERIALIZED ({text})")
                else:
                    batches = profile.stream(number, split) if profile else split.batches()
                    database.register(name, _stream(batches, types, raised))
                    stack.callback(database.unregister, name)
            for call, name in query.functions.items():
                _declare(database, name, call, partition, raised)
                stack.callback(database.remove_function, name)
            text = f"WITH {', '.join(views)}\n{query.text}" if views else query.text
            schema = kernel_schema(query.output)
            for batch in stack.enter_context(database.sql(text).to_arrow_reader(BATCH_ROWS)):
                yield relabel(batch, schema)
            if profile:
                profile.read(database.get_profiling_information("json"))
            for call in query.functions:
                if finish := getattr(call.python.function, "finish", None):
                    finish()
    except GeneratorExit:
        _idle.append(connection)
        raise
    except Exception as error:
        # The kernel keeps only the text of what Python code raised under it.
        if raised:
            raise raised[0] from raised[0].__cause__
        if isinstance(error, duckdb.Error | pa.ArrowException) or type(error) is OSError:
            failure = translated(error)
            if isinstance(failure, MalformedInputError) or INTERNAL in str(failure):
                for split in splits:
                    split.verify()
            raise failure from None
        raise
    _idle.append(connection)


def _stream(
    batches: Iterable[pa.RecordBatch], types: list[DataType], raised: list[BaseException]
) -> object:
    schema = kernel_schema(types) if types else pa.schema([("filler", pa.null())])

    def watched() -> Iterator[pa.RecordBatch]:
        try:
            for batch in batches:
                if types:
                    yield relabel(batch, schema)
                else:
                    yield pa.record_batch([pa.nulls(batch.num_rows)], schema)
        except GeneratorExit:
            raise
        except BaseException as error:
            raised.append(error)
            raise RuntimeError from None

    # A bare stream: given a table, the kernel would have Arrow filter it, by other rules for NaN.
    return pa.RecordBatchReader.from_batches(schema, watched()).__arrow_c_stream__()


def _declare(
    database: Any, name: str, call: PythonCall, partition: int, raised: list[BaseException]
) -> None:
    function: Callable[..., pa.Array] = call.python.function
    if start := getattr(function, "start", None):
        start(partition)
    given, result = [to_arrow(each) for each in call.parameters], to_arrow(call.result)
    held = kernel_arrow(call.result)

    def evaluate(*columns: pa.ChunkedArray) -> pa.Array:
        try:
            arrays = [retype(c.combine_chunks(), kind) for c, kind in zip(columns[1:], given)]
            made = function(*arrays) if arrays else function(len(columns[0]))
            return retype(made if made.type == result else made.cast(result), held)
        except BaseException as error:
            raised.append(error)
            raise RuntimeError from None

    # The kernel counts the parameters that a function declares.
    names = [Parameter(f"p{n}", Parameter.POSITIONAL_ONLY) for n in range(len(given) + 1)]
    evaluate.__signature__ = Signature(names)  # type: ignore[attr-defined]
    database.create_function(
        name,
        evaluate,
        ["BOOLEAN", *map(kernel_type, call.parameters)],
        kernel_type(call.result),
        type="arrow",
        null_handling="special",
        side_effects=call.has_effects,
    )
