import csv
import gzip
import io
import math
import re
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lineal.errors import JobFailedError, UnsupportedError
from lineal.io.errors import MalformedInputError
from lineal.io.formats.csv import grammar, reader

CUTS = [None, 1, 2, 3, 5, 8]
CLEAN = [(1, "Zoë", 2.5), (2, "a b", None)]


@pytest.fixture
def parse(put, read):
    return lambda text, *args, **options: read("csv", put("a.csv", text), *args, **options)


@pytest.mark.parametrize("cut", CUTS)
def test_quoted_newlines_with_tiny_splits(parse, cut):
    rows = parse('id,note\n1,"x\n2,y\nz"\n3,w\n', header=True, cut=cut)
    assert [row.asDict() for row in rows] == [
        {"id": "1", "note": "x\n2,y\nz"},
        {"id": "3", "note": "w"},
    ]


@pytest.mark.parametrize("cut", CUTS)
@pytest.mark.parametrize("text", ['1,"say ""hi"", ok",2', r'1,"say \"hi\", ok",2'])
def test_both_ways_to_escape_a_quote(parse, text, cut):
    assert parse(text, cut=cut) == [("1", 'say "hi", ok', "2")]


@pytest.mark.parametrize("cut", CUTS)
def test_one_rule_holds_for_a_whole_file(parse, cut):
    doubtful = '1,"a\\\\b"\n'
    assert parse(doubtful + '2,"\\""\n', cut=cut) == [("1", "a\\b"), ("2", '"')]
    assert parse(doubtful + '2,"C:\\dir\\"\n', cut=cut) == [("1", "a\\\\b"), ("2", "C:\\dir\\")]
    with pytest.raises(MalformedInputError, match="escape="):
        parse(doubtful, cut=cut)
    assert parse(doubtful, cut=cut, escape="\\") == [("1", "a\\b")]
    assert parse(doubtful, cut=cut, escape='"') == [("1", "a\\\\b")]


@pytest.mark.parametrize("options", [{}, {"escape": "\\"}, {"quoteAll": True}, {"sep": "\t"}])
def test_awkward_values_come_back_unchanged(sc, options):
    values = ["C:\\dir\\", 'a\\"b', "", None, " x ", "a\r\nb", "#", "a;b", "=1+1"]
    sc.parallelize(enumerate(values), 3).saveAsCsvFile("out", **options)
    assert sorted(sc.csvFile("out", "n int, text string").collect()) == list(enumerate(values))


FIELDS = st.text('a,;"\\\n\r é\0\ufeff', max_size=4)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(FIELDS, FIELDS), min_size=1, max_size=6),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.integers(1, 40),
    st.integers(4, 40),
)
def test_what_pythons_csv_writes_is_read_or_refused(parse, monkeypatch, rows, quoting, cut, block):
    monkeypatch.setattr(reader, "BLOCK_BYTES", block)
    text = io.StringIO()
    csv.writer(text, quoting=quoting).writerows([("one", "two"), *rows])
    options = {"header": True, "sep": ",", "cut": cut, "skipEmptyRows": False, "skipRows": 0}
    results = [parse(text.getvalue(), escape='"', **options)]
    try:
        results.append(parse(text.getvalue(), **options))
    except MalformedInputError as error:
        assert "may or may not be escapes" in str(error)
    for found in results:
        assert [tuple(value or "" for value in row) for row in found] == rows


@pytest.mark.parametrize("cut", [3, 1000])
def test_a_backslash_before_a_quote_and_a_line_break_is_not_read_as_two_rows(parse, cut):
    text, options = 'one,two\na,"\\""\nb,c"\n', {"header": True, "cut": cut}
    with pytest.raises(MalformedInputError, match="may or may not be escapes"):
        parse(text, **options)
    assert list(map(tuple, parse(text, escape='"', **options))) == [("a", '\\"\nb,c')]
    assert list(map(tuple, parse(text, escape="\\", **options))) == [("a", '"'), ("b", 'c"')]


@settings(max_examples=500)
@given(st.text('a,"\\\n\r \0', max_size=14), st.sampled_from(['"', "\\"]), st.integers(1, 3))
def test_arrow_and_the_grammar_agree_on_any_text(parse, monkeypatch, text, escape, width):
    schema = ", ".join(f"c{n} string" for n in range(width)) + ", _corrupt_record string"
    options = {"sep": ",", "escape": escape, "skipEmptyRows": False}
    fast = parse("\n\n\n\n" + text, schema, **options)
    with monkeypatch.context() as patch:
        patch.setattr(grammar.Grammar, "is_plain", lambda *_: False)
        assert parse("\n\n\n\n" + text, schema, **options) == fast


@given(
    st.integers(1, 2).flatmap(lambda n: st.lists(st.tuples(*[FIELDS] * n), min_size=1, max_size=5)),
    st.sampled_from([{"escape": '"'}, {"escape": "\\"}, {"escape": '"', "sep": "<>"}]),
)
def test_any_text_that_is_written_reads_back(sc, read, rows, options):
    schema = ", ".join(f"col{n} string" for n in range(len(rows[0])))
    sc.parallelize(rows, 1).saveAsCsvFile("out", schema, mode="overwrite", header=True, **options)
    assert read("csv", "out", header=True, **options) == rows


@pytest.mark.parametrize("quote", ["", '"'])
def test_a_field_of_20_mb_among_short_ones(sc, put, quote):
    big = ("line\n" if quote else "words") * 4_000_000
    put("a.csv", f"1,a\n2,{quote}{big}{quote}\n3,b\n")
    assert sc.csvFile("a.csv").map(lambda row: len(row[1])).collect() == [1, len(big), 1]


def test_types_are_inferred_from_all_the_data(sc, put):
    put("a.csv", "a,b\n" + "".join(f"{n},{n}\n" for n in range(500_000)) + "n/a,0.5\n")
    with pytest.warns(match=r"column 'a' looks like numbers.*a later value"):
        rows = sc.csvFile("a.csv", header=True, inferSchema=True)
    assert rows.getNumPartitions() == 2
    assert (rows.first(), rows.count()) == (("0", 0.0), 500_001)
    assert rows.filter(lambda row: row.a == "n/a").collect() == [("n/a", 0.5)]


@pytest.mark.parametrize("cut", [None, 3])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,name,x\r\n1,Zoë,2.5\r\n2,a b,\r\n", {}),
        ("id,name,x\r1,Zoë,2.5\r2,a b,", {}),
        ('\ufeff"id","name","x"\n"1","Zoë","2.5"\n"2","a b",""\n', {}),
        ("id\tname\tx\n1\tZoë\t2.5\n2\ta b\t\n", {}),
        ("id|name|x\n1|Zoë|2.5\n2|a b|\n", {}),
        ("id;name;x\n1;Zoë;2,5\n2;a b;\n", {"decimalSeparator": ","}),
        ("id\1name\1x\n1\1Zoë\x012.5\n2\1a b\1\n", {"sep": "\\u0001"}),
        ("sep=:\nid:name:x\n1:Zoë:2.5\n2:a b:\n", {}),
        ("id||name||x\n1||Zoë||2.5\n2||a b||NA\n", {"delimiter": "||", "nullValue": "NA"}),
        ("\n,,\nid,name,x\n\n1,Zoë,2.5\n  \n,,\n2,a b,\n\n", {"skipEmptyRows": True}),
        ('The "big report\n\nid,name,x\n1,Zoë,2.5\n2,a b,\n', {"skipRows": 2}),
        ('#it"s\nid,name,x\n1,Zoë,2.5\n#,"\n2,a b,\n', {"comment": "#"}),
        ('id, name, x\n1, "Zoë", 2.5\n2, a b, \n', {"ignoreLeadingWhiteSpace": "TRUE"}),
        ("id,name,x\n1,'Zoë',2.5\n2,a b,\n", {"QUOTE": "'"}),
        ("id,name,x\n1,Zoë,2.5\n2,a b,\n".encode("cp1252"), {"encoding": "cp1252"}),
        ("id\tname\tx\r\n1\tZoë\t2.5\r\n2\ta b\t\r\n".encode("utf-16"), {"encoding": "UTF-16"}),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(parse, text, options, cut):
    rows = parse(text, header=True, inferSchema=True, cut=cut, **options)
    assert (rows, rows[0].__fields__) == (CLEAN, ["id", "name", "x"])


@pytest.mark.parametrize("cut", [None, 3])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n3\n", r"a\.csv, line 3: expected 2 fields but found 1.*PERMISSIVE"),
        ('a,b\r\n"1\r\n",2\r\n3,4,5\r\n', "line 4: expected 2 fields but found 3"),
        ('a,b\n1,2\n3,"4\n5,6\n', "line 3: a quoted field is not closed"),
        ('a,b\n1,"2"x\n', "line 2: .*`escape`"),
        (b"a,b\n1,2\n3,caf\xe9\n", "line 3: this is not UTF-8.*encoding="),
        ("a,b\n1,2\n".encode("utf-16"), "not UTF-8.*utf-16"),
        ("Sales\n\na,b\n1,2\n", "line 1: .*skipRows=2"),
        ("Sales;;\n;;\na;b;c\n1;2;3\n", "skipRows=2"),
        ("Sales\nQ1\nEUR\na;b\n1;2\n", "sep=';'"),
        ("1,5;2,5\n3,5;4,5\n", "sep=',' or sep=';'"),
        ("a;b\n1;1.234\n2;12\n", "'1.234' in column 'b'.*decimalSeparator"),
    ],
)
def test_what_is_wrong_or_in_doubt_is_named(parse, text, message, cut):
    with pytest.raises(MalformedInputError, match=message):
        parse(text, header=True, inferSchema=True, cut=cut)


@pytest.mark.parametrize(
    ("text", "message", "options", "value"),
    [
        ("01/02/2024", "dateFormat", {"dateFormat": "dd/MM/yyyy"}, date(2024, 2, 1)),
        ('"1,234.5"', "groupingSeparator", {"groupingSeparator": ","}, 1234.5),
        ('"1.234,5"', "decimalSep", {"groupingSeparator": ".", "decimalSeparator": ","}, 1234.5),
    ],
)
def test_a_local_spelling_stays_text_until_an_option_explains_it(
    parse, text, message, options, value
):
    with pytest.warns(match=message):
        assert parse(f"1,{text}", inferSchema=True) == [(1, text.strip('"'))]
    assert parse(f"1,{text}", inferSchema=True, **options) == [(1, value)]


@pytest.mark.parametrize("odd", ["Total", "$5", "(5)", "5-", "\u22125", "n/a", "#DIV/0!"])
def test_the_value_that_keeps_a_column_of_numbers_text_is_named(parse, odd):
    with pytest.warns(match=f"stays text because of {re.escape(repr(odd))}"):
        assert parse(f"1\n2\n{odd}", inferSchema=True) == [("1",), ("2",), (odd,)]


def test_spaces_around_a_name_are_kept_with_a_warning(parse):
    with pytest.warns(match="ignoreLeadingWhiteSpace"):
        assert parse("a, b\n1, 2", header=True)[0].asDict() == {"a": "1", " b": " 2"}


def test_rows_of_separators_are_null_rows_with_a_warning(parse):
    with pytest.warns(match="skipEmptyRows"):
        assert parse("a,b\n,\n", header=True) == [(None, None)]


def test_a_quote_left_open_is_refused_at_the_limit(parse, monkeypatch):
    monkeypatch.setattr(grammar, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(MalformedInputError, match="line 2: a quote opens here"):
        parse('1,2\n3,"4\n' + "5,6\n" * 500_000, "a int, b int")


def test_the_modes(parse):
    text, schema = "1,2\nx,5\n3\n4,5,6\n", "a int, b int"
    with pytest.raises(MalformedInputError, match="line 2: 'x' in column 'a' is no int"):
        parse(text, schema)
    assert parse(text, schema, mode="DROPMALFORMED") == [(1, 2)]
    assert parse(text, schema, mode="PERMISSIVE") == [(1, 2), (None, 5), (3, None), (4, 5)]
    kept = parse(text, f"bad string, {schema}", columnNameOfCorruptRecord="bad")
    assert [row.bad for row in kept] == [None, "x,5", "3", "4,5,6"]
    assert parse("1\nx", "a int, _corrupt_record string", ["_corrupt_record"]) == [(None,), ("x",)]


def test_values_of_a_given_schema(parse):
    schema = "a tinyint, b decimal(4,2), c double, d boolean, e timestamp, f timestamp_ntz"
    text = "+1,1.255,-Inf,TRUE,2024-01-02 03:04,02.01.2024 03:04"
    (row,) = parse(text, schema, timeZone="Europe/Oslo", timestampNTZFormat="dd.MM.yyyy HH:mm")
    assert row[:4] == (1, Decimal("1.26"), -math.inf, True)
    assert row.e.astimezone(UTC) == datetime(2024, 1, 2, 2, 4, tzinfo=UTC)
    assert row.f == datetime(2024, 1, 2, 3, 4)


def test_the_files_of_a_directory_are_matched_by_their_headers(put, read):
    (
        put("d/1.csv", "a,b\n1,2\n"),
        put("d/2.csv.gz", gzip.compress(b"B,A\n4,3\n")),
        put("d/0.csv", "\n"),
    )
    assert read("csv", "d", header=True) == [("1", "2"), ("3", "4")]
    put("d/3.csv", "a,c\n5,6\n")
    with pytest.raises(MalformedInputError, match=r"3\.csv, line 1: the header is \['a', 'c'\]"):
        read("csv", "d", header=True)
    assert read("csv", "d", header=True, enforceSchema=True)[1:] == [("4", "3"), ("5", "6")]


def test_empty_and_repeated_names_are_made_distinct(parse):
    assert parse("a,A,,b\n1,2,3,4", header=True)[0].__fields__ == ["a0", "A1", "_c2", "b"]
    assert parse("a,a,a0\n1,2,3", header=True)[0].asDict() == {"a0": "1", "a1": "2", "a0_": "3"}


def test_an_unknown_option_is_refused(parse):
    with pytest.raises(UnsupportedError, match=r"'headers'.*header"):
        parse("a", headers=True)


def test_what_csv_cannot_hold_is_refused(sc):
    with pytest.raises(UnsupportedError, match="tags:array<bigint>"):
        sc.parallelize([{"tags": [1]}]).saveAsCsvFile("out")
    with pytest.raises(JobFailedError, match="nullValue"):
        sc.parallelize([(1,), (None,)], 1).saveAsCsvFile("out")


def test_options_of_the_writer(sc):
    rows = sc.parallelize([("=1+1", -1, None, date(2024, 2, 1))], 1)
    options = {"sep": ";", "nullValue": "NA", "dateFormat": "d MMM yy", "escapeFormulas": True}
    rows.saveAsCsvFile("out", header=True, encoding="utf-16", compression="gzip", **options)
    lines = sc.textFile("out/*.csv.gz", encoding="utf-16").collect()
    assert lines == ["_1;_2;_3;_4", "'=1+1;-1;NA;1 Feb 24"]


def test_a_schema_that_renames_one_column_does_not_swap_the_others(parse):
    text = "b,a,c\n1,2,3\n"
    assert parse(text, "b int, a int, x int", header=True) == [(1, 2, 3)]
    with pytest.raises(MalformedInputError, match="enforceSchema=True"):
        parse(text, "a int, b int, x int", header=True)


def test_only_a_real_separator_makes_excels_separator_line(sc, tmp_path):
    (data := tmp_path / "settings.csv").write_text("sep=x\nquote=y\n")
    assert sc.csvFile(data).collect() == [("sep=x",), ("quote=y",)]
    (saved := tmp_path / "excel.csv").write_text("sep=;\na;b\n")
    assert sc.csvFile(saved).collect() == [("a", "b")]
