from pathlib import Path

import pytest

from lineal.io.rows import read_rows
from lineal.io.scan import Table


@pytest.fixture(autouse=True)
def _in_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def put():
    """Writes a file, and the directories above it, and returns its name."""

    def put(name, content=""):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return put


@pytest.fixture
def table():
    """Opens files with columns in this process. `cut` is the size of a split."""

    def table(file_format, path, schema=None, cut=None, **options):
        conf = {"spark.sql.files.maxPartitionBytes": str(cut)} if cut else {}
        return Table(file_format, path, schema, options, conf, 1, lambda f, ps: list(map(f, ps)))

    return table


@pytest.fixture
def read(table):
    """Reads rows in this process, in the order of the files and of the bytes in them."""

    def read(file_format, path, schema=None, columns=None, filter=None, **options):
        scan, partitions = table(file_format, path, schema, **options).scan(columns, filter)
        pieces = sorted((piece for each in partitions for piece in each), key=lambda p: p.split)
        return [row for rows in read_rows(scan, pieces) for row in rows]

    return read


@pytest.fixture
def fixtures():
    return Path(__file__).parent / "fixtures"
