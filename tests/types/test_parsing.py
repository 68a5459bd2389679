from functools import reduce

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.types.arrow import to_arrow
from lineal.types.ddl import parse_ddl
from lineal.types.merging import NULL, merge, widen_or_text
from lineal.types.parsing import TextParser
from lineal.types.rendering import TextRenderer
from lineal.types.zones import parse_zone

KINDS = "tinyint bigint double decimal(4,1) boolean date timestamp timestamp_ntz"
PIECES = ["2024-03-10", "0000-01-01", " ", "T02:30", ":05", "Z", "+01", "0x", "true", "inf", "NaN"]
PIECES += ["0", "1", "25", "-", "+", ".", ",", "e", "2147483648"]
TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join) | st.none(), max_size=3)
PARSERS = [TextParser(zone=parse_zone("America/New_York")), TextParser(decimal_separator=",")]


def one_by_one(parser, text, kind):
    try:
        return parser.value(text, kind) if text and text.strip() else None
    except ValueError:
        return None


@settings(max_examples=1000)
@given(TEXTS, st.sampled_from(PARSERS))
def test_a_column_parses_as_its_values_do(texts, parser):
    array = pa.array(texts, pa.string())
    for kind in map(parse_ddl, KINDS.split()):
        expected = pa.array([one_by_one(parser, text, kind) for text in texts], to_arrow(kind))
        assert repr(parser.column(array, kind)[0].to_pylist()) == repr(expected.to_pylist())
    kinds = [parser.classify(text) for text in filter(None, texts)]
    inferred = parser.infer(array)
    assert inferred == reduce(lambda a, b: merge(a, b, widen_or_text), kinds, NULL)
    assert not parser.column(array, inferred)[1]


@pytest.mark.parametrize(
    "text", ["12F", "0x10", "1_000", "١٢", "nan", "03:04", "2024-01", "2024-13-01"]
)
def test_what_only_resembles_a_number_or_a_date_stays_text(text):
    assert TextParser().classify(text).simpleString() == "string"


@pytest.mark.parametrize("zone", [None, "Europe/Oslo", "-03:30"])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("double", st.floats()),
        ("float", st.floats(width=32)),
        ("decimal(38,18)", st.decimals(-(10**19), 10**19, places=18)),
        ("date", st.dates()),
        ("timestamp", st.integers(-(10**16), 10**17)),
        ("timestamp_ntz", st.datetimes()),
        ("time", st.times()),
        ("interval day to second", st.integers(-(10**16), 10**16)),
    ],
)
@settings(max_examples=40)
@given(st.data())
def test_rendered_text_parses_to_the_same_value(name, values, zone, data):
    kind, zone = parse_ddl(name), zone and parse_zone(zone)
    array = pa.array(data.draw(st.lists(values | st.none())), to_arrow(kind))
    parsed, bad = TextParser(zone=zone).column(TextRenderer(zone=zone).column(array), kind)
    assert (repr(parsed.to_pylist()), list(bad)) == (repr(array.to_pylist()), [])


@pytest.mark.parametrize(
    "text", ["1e30", str(10**20), str(10**30), str(2**128 + 5), str(2**256 + 5)]
)
def test_a_number_too_large_for_a_decimal_does_not_wrap_around(text):
    values, bad = TextParser().column(pa.array([text]), parse_ddl("decimal(38,18)"))
    assert (values.to_pylist(), list(bad)) == ([None], [0])


def test_a_timestamp_without_a_zone_does_not_drop_one():
    texts = pa.array(["2024-03-15T03:05:00", "2024-03-15T03:05:00+05:00"])
    values, bad = TextParser().column(texts, parse_ddl("timestamp_ntz"))
    assert (str(values[0]), values[1].as_py(), list(bad)) == ("2024-03-15 03:05:00", None, [1])
