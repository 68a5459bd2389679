import json
import math
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.io.errors import MalformedInputError
from lineal.io.formats.json import reader
from lineal.types import Row

RECORDS = [{"id": 1, "at": {"city": "Tromsø"}}, {"id": 2, "at": None}]
LINES = "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in RECORDS)


@pytest.fixture
def parse(put, read):
    return lambda text, *args, **options: read("json", put("a.json", text), *args, **options)


@pytest.mark.parametrize("cut", [None, 3])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        "\n" + LINES.replace("\n", "\n\n  "),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2).replace("\n", "\r\n"),
        "\n".join(json.dumps(each, indent=1) for each in RECORDS),
        LINES.replace(", ", ",\n "),
        json.dumps(RECORDS[0]) + "\n" + json.dumps(RECORDS[1:]),
    ],
)
def test_every_layout_gives_the_same_rows(parse, text, cut):
    assert [row.asDict(recursive=True) for row in parse(text, cut=cut)] == RECORDS


@given(st.integers(4, 60), st.sampled_from([None, 1]))
def test_a_document_may_be_cut_into_chunks_anywhere(parse, monkeypatch, step, indent):
    monkeypatch.setattr(reader, "BLOCK_BYTES", step)
    records = [{"a": 'é"]\\', "b": -1.5e10, "c": False}] * 5
    assert [row.asDict() for row in parse(json.dumps(records, indent=indent))] == records


def test_a_column_that_appears_only_in_the_last_of_500000_records(sc, put):
    put("a.json", '{"a":1,"b":null}\n' * 499_999 + '{"a":2.5,"b":[1],"c":"x"}\n')
    rows = sc.jsonFile("a.json")
    assert (rows.first(), rows.count()) == (Row(a=1.0, b=None, c=None), 500_000)
    assert rows.filter(lambda row: row.c).collect() == [Row(a=2.5, b=[1], c="x")]


@pytest.mark.parametrize("layout", ["{}\n{}\n{}\n", "[{},{},{}]"])
def test_a_field_of_20_mb_among_short_ones(sc, put, layout):
    put("a.json", layout.format(*(json.dumps({"a": "x" * n}) for n in (1, 20_000_000, 2))))
    assert sc.jsonFile("a.json").map(lambda row: len(row.a)).collect() == [1, 20_000_000, 2]


VALUES = st.recursive(
    st.sampled_from([None, True, 1, -(2**63), 2**63, 1.5, "", "é\n", "2024-01-02", math.inf]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("aAb"), inner),
    max_leaves=5,
)


@settings(max_examples=400)
@given(st.lists(VALUES, min_size=1, max_size=4), st.integers(1, 60))
def test_arrow_and_python_agree_on_any_records(parse, monkeypatch, values, cut):
    text = "".join(json.dumps({"k": value}) + "\n" for value in values)
    fast = parse(text, cut=cut)
    with monkeypatch.context() as patch:
        patch.setattr(reader._Shape, "parse", lambda *_: None)
        assert repr(parse(text)) == repr(fast)
    assert len(fast) == len(values)


def test_values_of_a_given_schema(parse):
    schema = "a string, b timestamp, c binary, d decimal(20,2), e map<int,date>, f double"
    text = (
        '{"a":[1.50],"b":60,"c":"YWI=","d":12345678901234567.255,"e":{"1":"2024-01-02"},"f":"NaN"}'
    )
    (row,) = parse(text, schema)
    assert row.b.astimezone(UTC) == datetime(1970, 1, 1, 0, 1, tzinfo=UTC)
    assert (row.a, row.c, row.d) == ("[1.50]", b"ab", Decimal("12345678901234567.26"))
    assert (row.e, math.isnan(row.f)) == ({1: date(2024, 1, 2)}, True)


@pytest.mark.parametrize("cut", [None, 3])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a":1}\n\n{"a":\n{"a":2}\n', r"a\.json, line 3: this is not valid JSON.*PERMISSIVE"),
        ('{"a":1}\n{"a":1} {"a":2}\n', "line 2: .*Extra data"),
        ('{"a":1}\nnull\n', "line 2: null is not an object"),
        ('{"a":1}\n{"a":1.5}\n', "line 2: 1.5 in column 'a' is no int"),
        ('{"a":1}\n{"a":1,"a":2}\n', "line 2: an object has the key 'a' twice"),
        ('[\n{"a":1},\n{"a":\n"x"}]', "line 3: \"x\" in column 'a' is no int"),
        ('[\n{"a":1},\n]', "line 3: this is not valid JSON"),
        ('[\n{"a":1}\n', "line 3: this is not valid JSON"),
        (b'{"a":1}\n{"b":"caf\xe9"}\n', "line 2: this is not UTF-8"),
        (b'[{"a":1},\n{"b":"caf\xe9"}]', "line 2: this is not UTF-8"),
        ('{"a":1}'.encode("utf-16-le"), "encoding="),
        ('{"a":' + "[" * 100_000 + "]" * 100_000 + "}", "nested more than 100 deep"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_is_named_with_its_line(parse, text, message, cut):
    with pytest.raises(MalformedInputError, match=message):
        parse(text, "a int", cut=cut if len(text) < 100 else None)


def test_the_modes(parse):
    text = '{"a":\n{"a":1}\n5\n'
    assert parse(text, mode="dropMalformed") == [(1,)]
    assert parse(text, mode="PERMISSIVE") == [('{"a":', None), (None, 1), ("5", None)]
    assert parse('{"a":"x","b":2}', "a int, b int, _corrupt_record string") == [
        (None, 2, '{"a":"x","b":2}')
    ]


def test_keys_that_are_data_are_refused_and_a_map_reads_them(parse):
    text = "".join(f'{{"m":{{"key{n}":{n}}}}}\n' for n in range(30_000))
    with pytest.raises(MalformedInputError, match=r"10,000 distinct keys.*map"):
        parse(text)
    assert parse(text, "m map<string,int>")[-1] == ({"key29999": 29_999},)


@given(st.lists(st.tuples(st.text(), st.none() | st.lists(st.none() | st.floats(allow_nan=False)))))
def test_what_is_written_is_json_that_reads_back(sc, read, rows):
    schema = '`a"\\` string, b array<double>'
    sc.parallelize(rows, 1).saveAsJsonFile("out", schema, mode="overwrite")
    assert read("json", "out", schema) == rows
    lines = sc.textFile("out").collect()
    assert [json.loads(line, parse_constant=pytest.fail)['a"\\'] for line in lines] == [
        r[0] for r in rows
    ]


@pytest.mark.parametrize(
    ("number", "kind"), [("1e30", "38,18"), (10**30, "38,18"), (123456789, "10,2")]
)
def test_a_number_too_large_for_a_decimal_is_malformed(parse, number, kind):
    with pytest.raises(MalformedInputError, match="is no decimal"):
        parse(f'{{"n": {number}}}', f"n decimal({kind})")
