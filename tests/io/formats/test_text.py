import bz2
import gzip
import lzma
import os
import re
import zlib
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineal.errors import JobFailedError, UnsupportedError
from lineal.io.inputs import Files
from lineal.io.lines import line_blocks
from lineal.io.planning import Split

PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "deflate": zlib.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def test_mixed_line_ends_at_every_split_count(sc, put):
    put("a", "\ufeffé1\r\n\r\nb\rc\nend")
    for count in range(1, 20):
        assert sc.textFile("a", count).collect() == ["é1", "", "b", "c", "end"]


def test_a_line_on_a_boundary_belongs_to_the_earlier_split(sc, put):
    assert sc.textFile(put("a", "aaaa\nbb\ncc\n")).glom().collect() == [["aaaa", "bb"], ["cc"], []]


def test_only_lf_and_cr_end_a_line(sc, put):
    line = "a\x0b\x0c\x1c\x85\u2028b"
    assert sc.textFile(put("a", line)).collect() == [line]
    assert sc.textFile("a", use_unicode=False).collect() == [line.encode()]


@given(st.text("a\r\n", min_size=1), st.integers(1, 9), st.integers(1, 9))
def test_splits_and_blocks_hold_whole_lines(put, text, size, step):
    files = Files(put("a", text))
    (file,) = files.flat()
    splits = [Split(file, at, min(at + size, file.size)) for at in range(0, file.size, size)]
    blocks = [block for split in splits for block in line_blocks(files.stores, split, step=step)]
    assert [line for block in blocks for line in block.splitlines()] == text.encode().splitlines()


def test_a_line_of_20_mb_among_short_ones(sc, put):
    put("a", "a\n" + "x" * 20_000_000 + "\nb\n")
    assert sc.textFile("a", 7).map(len).collect() == [1, 20_000_000, 1]


@pytest.mark.parametrize("extension", PACKERS)
def test_all_members_are_read_and_a_cut_file_is_an_error(sc, put, extension):
    packed = PACKERS[extension](b"a\nb") + PACKERS[extension](b"c\n" * 1000)
    assert sc.textFile(put(f"a.{extension}", packed), 4).collect() == ["a", "bc"] + ["c"] * 999
    with pytest.raises(JobFailedError, match=rf"cut\.{extension} is cut short"):
        sc.textFile(put(f"cut.{extension}", packed[:-5])).count()


@pytest.mark.parametrize(
    "codec", ["org.apache.hadoop.io.compress.BZip2Codec", "xz", "zstd", "deflate"]
)
def test_compressed_output_reads_back(sc, codec):
    sc.parallelize(["é", b"raw", (1, 2)], 4).saveAsTextFile("out", codec)
    assert sc.textFile("out").collect() == ["é", "raw", "(1, 2)"]


def test_an_unsupported_codec_is_refused(sc, put):
    with pytest.raises(UnsupportedError, match="SnappyCodec"):
        sc.parallelize([1]).saveAsTextFile("out", "org.apache.hadoop.io.compress.SnappyCodec")
    with pytest.raises(JobFailedError, match="zip files are not supported"):
        sc.textFile(put("a.zip", "PK")).count()


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-32-be", "utf-8-sig", "cp500"])
def test_other_encodings(sc, put, encoding):
    put("a", "é\r\nü\nend".encode(encoding))
    assert sc.textFile("a", 5, encoding=encoding).collect() == ["é", "ü", "end"]


def test_the_wrong_encoding_is_named(sc, put):
    with pytest.raises(JobFailedError, match="is not ascii near byte 1"):
        sc.textFile(put("a", "aé"), encoding="ascii").count()
    with pytest.raises(ValueError, match="unknown encoding"):
        sc.textFile("a", encoding="klingon")


def test_invalid_utf8_warns_once_and_pyarrow_is_never_imported(put, run_script):
    put("a", b"caf\xe9\n" * 100)
    done = run_script("""
        import sys
        from lineal import SparkContext
        lines = SparkContext("local[2]").textFile("a", 8)
        assert set(lines.collect()) == {"caf\\ufffd"}
        assert not any(lines.map(lambda _: "pyarrow" in sys.modules).collect())
        lines.saveAsTextFile("out")
        assert "pyarrow" not in sys.modules
    """)
    assert len(re.findall(r"/a is not valid UTF-8.*`encoding`", done.stderr)) == 1


def test_a_file_that_has_only_grown_is_read_as_planned(sc, put):
    lines = sc.textFile(put("log", "one\ntw"))
    assert lines.collect() == ["one", "tw"]
    with open("log", "a") as log:
        log.write("o\nthree\n")
    assert lines.collect() == ["one", "tw"]


@pytest.mark.parametrize("content", ["1\n", "ONE\nTWO\n", "something else, and longer\n", None])
def test_any_other_change_is_an_error(sc, put, content):
    os.utime(put("log", "one\ntwo\n"), (0, 0))
    lines = sc.textFile("log")
    lines.count()
    put("log", content) if content else os.unlink("log")
    with pytest.raises(JobFailedError, match=r"log (has changed|was deleted) since it was listed"):
        lines.count()


def test_whole_files(sc, put):
    put("d/a", "é\r\n"), put("d/b.gz", gzip.compress(b"zipped")), put("d/empty")
    urls = [f"file:{os.path.abspath('d')}/{name}" for name in ("a", "b.gz", "empty")]
    assert sc.wholeTextFiles("d").collect() == list(zip(urls, ["é\r\n", "zipped", ""]))
    assert sc.binaryFiles("d").collect() == [(url, Path(url[5:]).read_bytes()) for url in urls]


def test_binary_records(sc, put):
    records = [n.to_bytes(3) for n in range(10_000)]
    assert sc.binaryRecords(put("a", b"".join(records)), 3).collect() == records
    assert (
        sc.binaryRecords(put("a.deflate", zlib.compress(b"".join(records))), 3).collect() == records
    )
    with pytest.raises(JobFailedError, match="5 bytes left after its last record of 7"):
        sc.binaryRecords("a", 7).count()


@pytest.mark.parametrize("extension", ["gz", "bz2", "xz"])
def test_padding_or_a_damaged_member_does_not_end_the_file(sc, put, extension):
    first, second = map(PACKERS[extension], (b"a\n", b"b\n"))
    padded = put(f"padded.{extension}", first + bytes(4) + second + bytes(4))
    assert sc.textFile(padded).collect() == ["a", "b"]
    with pytest.raises(JobFailedError, match="damaged"):
        sc.textFile(put(f"damaged.{extension}", first + b"?" + second[1:])).count()
