"""Fusing and inlining change no result, exception or line of a traceback."""

import linecache
import math
import traceback
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.executor.failures import describe
from lineal.pipeline.folding import Nothing, count_of, fold
from lineal.pipeline.inlining import expression_of
from lineal.pipeline.records import Records
from lineal.pipeline.steps import Function, Kind, Step

_files = count()

MODULE = """\
import json, math
from json import loads
from os import path
limit = 2
def helper(x):
    return 12 // x
def bump(x):
    global limit
    limit += 1
    return x
def make(captured):
    made = []
{}
    return made
"""

LEAVES = "x x x x[0] x[1] x[2] x[-1] x[True] y y d 1 0 1.0 'é' None limit captured unknown"
leaves = st.sampled_from(LEAVES.split(" "))
FORMS = (
    "{} + {};{} * 2 - {};{} // {};({}, {});({}, {}, x);[{}, {}];({}) if x else {};"
    "{} < {};{} and {};not {};json.loads({});loads(str({}));"
    "helper({});bump({});math.sqrt({});path.basename({});({})[0];str({}).upper();({}, *{});"
    "[y for y in {}];(y := {});f'{{x}}' + {};(\n{},\n{});x in {{1, 2}} or {};(lambda: {})()"
)
expressions = st.recursive(
    leaves,
    lambda inner: st.builds(str.format, st.sampled_from(FORMS.split(";")), inner, inner).map(
        lambda text: text if len(text) % 2 else f"({text})"
    ),
    max_leaves=4,
)
STATEMENTS = (
    "y = {};y = {};x = {};d = {};y, z = {};y, *x = {};x += {};y += {};d += [{}];x[0] = {};{};"
    "d.append({});'doc';if x: return {};del x;global limit;limit = {};captured = {};y = x = {}"
)
statements = st.builds(str.format, st.sampled_from(STATEMENTS.split(";")), expressions)
functions = st.builds("    made.append(lambda x, y=2, d=[]: {})".format, expressions) | st.builds(
    "    @made.append\n    def f(x, d=[]):\n{}        return {}".format,
    st.lists(statements.map("        {}\n".format), max_size=3).map("".join),
    expressions | st.builds("{}, {}, {}".format, leaves, leaves, leaves),
)
kinds = st.sampled_from([Kind.MAP, *(kind for kind in Kind if kind is not Kind.PARTITION)])
values = st.integers(0, 3) | st.tuples(st.integers(0, 2), st.integers(0, 2)) | st.just("ab")


def load(source, name):
    linecache.cache[name] = (0, None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace := {})
    return namespace["make"](3)


def stacked(kind, f, records):
    for x in records:
        if kind is Kind.MAP:
            yield f(x)
        elif kind is Kind.FILTER:
            yield from [x] if f(x) else []
        elif kind is Kind.FLAT_MAP:
            yield from f(x)
        elif kind is Kind.KEY_BY:
            yield f(x), x
        elif kind is Kind.MAP_VALUES:
            yield x[0], f(x[1])
        else:
            key = x[0]
            yield from ((key, value) for value in f(x[1]))


def outcome(records, name, frames_of):
    results = []
    try:
        for record in records:
            results.append(repr(record))
    except Exception as error:
        return results, repr(error), [frame for frame in frames_of(error) if frame[0] == name]
    return results, None, None


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@settings(max_examples=1500)
@given(st.lists(st.tuples(kinds, functions), min_size=1, max_size=3), st.lists(values, max_size=4))
def test_a_fused_loop_equals_stacked_generators(steps, data):
    name = f"<generated {next(_files)}>"
    source = MODULE.format("\n".join(function for _, function in steps))
    try:
        plain, fused = iter(data), Records(lambda: [data])
        for (kind, _), ours, theirs in zip(steps, load(source, name), load(source, name)):
            plain = stacked(kind, theirs, plain)
            fused = fused.then(Step(kind, Function.of(ours, "here")), 0)
    except SyntaxError:
        return

    def real_frames(error):
        return [tuple(frame)[:3] for frame in traceback.extract_tb(error.__traceback__)]

    expected = outcome(plain, name, real_frames)
    assert outcome(fused, name, lambda error: describe(error).frames) == expected


def one_line(pair):
    return pair[0], math.sqrt(pair[1])


def several_lines(line: str, separator=","):
    """With a docstring."""
    line = line.strip()
    name, count = line.split(separator)
    return name, int(count), None


def test_simple_functions_are_inlined():
    offset = 1
    for f in (
        lambda w: (w, 1),
        lambda s: s.split(","),
        lambda n: n + offset,
        one_line,
        several_lines,
    ):
        assert expression_of(Function.of(f, "here"), 1)


def test_source_that_has_changed_is_not_trusted():
    function = Function.of(lambda n: n + 1, "here")
    assert expression_of(function, 1)
    for stale in ("n + 2", "n - 1", "m + 1", "n +1."):
        source = function.source.replace("n + 1", stale)
        assert expression_of(function._replace(source=source), 1) is None


def test_source_that_has_moved_is_not_trusted():
    function = Function.of(several_lines, "here")
    moved = function.source.replace("    return", "\n    return")
    assert expression_of(function._replace(source=moved), 1) is None


def test_a_local_is_released_before_the_next_step(tmp_path):
    def write(path):
        file = open(path, "w")  # noqa: SIM115
        file.write("flushed")
        return path

    records = Records(lambda: [[tmp_path / "file"]])
    for f in (write, lambda path: path.read_text()):
        records = records.then(Step(Kind.MAP, Function.of(f, "here")), 0)
    with pytest.warns(ResourceWarning):
        assert list(records) == ["flushed"]


def test_a_function_that_reads_its_frame_is_called():
    assert expression_of(Function.of(lambda n: locals(), "here"), 1) is None


def test_more_nested_loops_than_python_allows():
    records = Records(lambda: [[0]])
    for _ in range(50):
        records = records.then(Step(Kind.FLAT_MAP, Function.of(lambda n: [n + 1], "here")), 0)
    assert list(records) == [50]
    assert count_of(records) == 1
    assert fold(records, Nothing, Function.of(max, "here")) == 50
