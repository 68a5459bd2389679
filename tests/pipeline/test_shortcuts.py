"""The shortcut for `json.loads` gives the same values, errors and tracebacks."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.executor.failures import describe
from lineal.pipeline.records import Records
from lineal.pipeline.steps import Function, Kind, Step

documents = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=5,
).map(json.dumps)
noise = st.sampled_from(["", "", "", " ", "\n", "\ufeff", "1", "[", "}", '"', "\\", "9" * 5000])
texts = st.tuples(noise, documents, noise).map("".join)


def outcome(run):
    try:
        return repr(run())
    except Exception as error:
        raised = describe(error)
        frames = [frame for frame in raised.frames if frame[0] != __file__]
        return raised.summary, frames, raised.earlier and raised.earlier.summary


@settings(max_examples=500)
@given(texts | texts.map(lambda text: text[:-1]) | texts.map(str.encode) | st.none())
def test_it_equals_the_library(text):
    expected = outcome(lambda: [json.loads(text)])
    for f in (json.loads, lambda line: json.loads(line)):
        records = Records(lambda: [[text]]).then(Step(Kind.MAP, Function.of(f, "here")), 0)
        assert outcome(lambda records=records: list(records)) == expected


def test_another_function_of_that_name_is_called(monkeypatch):
    function = Function.of(lambda line: json.loads(line), "here")
    monkeypatch.setattr(json, "loads", len)
    for f in (function, Function.of(json.loads, "here")):
        assert list(Records(lambda: [["[1]"]]).then(Step(Kind.MAP, f), 0)) == [3]
