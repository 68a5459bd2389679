"""Tables with features that only other writers give them: each is honoured or refused."""

import json
import struct

import deltalake
import pyarrow as pa
import pytest

from lineal.errors import UnsupportedError
from lineal.sql.connectors.delta.errors import DeltaInvariantViolationException
from lineal.sql.connectors.delta.table import DeltaTable
from tests.sql.connectors.delta.tables import (
    actions_of,
    add_version,
    by_library,
    data_files,
    read,
    rows_of,
    write,
)

Z85 = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"


def protocol(*names, for_readers=True):
    features = {"writerFeatures": names} | ({"readerFeatures": names} if for_readers else {})
    return {
        "protocol": {"minReaderVersion": 3 if for_readers else 1, "minWriterVersion": 7} | features
    }


def with_field(path, **changes):
    """The table's metadata, with changes to its first column."""
    [metadata] = actions_of(path, 0, "metaData")
    schema = json.loads(metadata["schemaString"])
    schema["fields"][0] |= changes
    return {"metaData": metadata | {"schemaString": json.dumps(schema)}}


def deletion_vector(rows):
    """Inline: a roaring bitmap with one container, for an even number of rows below 65,536."""
    data = struct.pack(
        f"<IQIIIHHI{len(rows)}H", 1681511377, 1, 0, 12346, 1, 0, len(rows) - 1, 16, *rows
    )
    words = struct.unpack(f">{len(data) // 4}I", data)
    text = "".join(Z85[word // 85**n % 85] for word in words for n in reversed(range(5)))
    return {
        "storageType": "i",
        "pathOrInlineDv": text,
        "sizeInBytes": len(data),
        "cardinality": len(rows),
    }


def test_rows_in_a_deletion_vector_are_gone(spark, path):
    rows = pa.table({"id": range(30_000), "p": ["a %b"] * 30_000})
    on = {"delta.enableDeletionVectors": "true"}
    deltalake.write_deltalake(path, rows, partition_by="p", configuration=on)
    [add] = actions_of(path, 0, "add")
    vector = deletion_vector([0, 5, 9000, 20_000])
    remove = {"path": add["path"], "dataChange": True, "deletionTimestamp": 1}
    add_version(path, {"remove": remove}, {"add": add | {"deletionVector": vector}})
    write(spark.sql("SELECT -1L id, 'c' p"), path)
    assert rows_of(read(spark, path)) == by_library(path)
    assert read(spark, path).count() == 29_997
    assert rows_of(read(spark, path).where("id between 19999 and 20000").select("id")) == [(19999,)]
    with pytest.raises(UnsupportedError, match="deletion vectors"):
        DeltaTable.forPath(spark, path).delete("id = 1")
    write(spark.sql("SELECT 7L id, 'c' p"), path, "overwrite")
    assert rows_of(read(spark, path)) == by_library(path) == [(7, "c")]
    with pytest.raises(UnsupportedError, match="deletion vectors"):
        DeltaTable.forPath(spark, path).restoreToVersion(1)


def test_mapped_columns_are_read_and_not_written(spark, path):
    rows = pa.table({"a b": [1, 2], "s": [[{"x": 1}], None], "p": ["u", "v"]})
    on = {"delta.columnMapping.mode": "name"}
    deltalake.write_deltalake(path, rows, partition_by="p", configuration=on)
    assert read(spark, path).orderBy("p").toArrow().to_pylist() == rows.to_pylist()
    assert rows_of(read(spark, path).where("`a b` = 1 and p = 'u'").selectExpr("s[0].x")) == [(1,)]
    with pytest.raises(UnsupportedError, match="column mapping"):
        write(read(spark, path), path)


def test_a_change_data_feed_takes_only_whole_files(spark, path):
    write(spark.range(2), path, **{"delta.enableChangeDataFeed": "true"})
    write(spark.range(1), path, "overwrite")
    changes = pa.table(deltalake.DeltaTable(path).load_cdf(1))["_change_type"].to_pylist()
    assert sorted(changes) == ["delete", "delete", "insert"]
    with pytest.raises(UnsupportedError, match="change data feed"):
        DeltaTable.forPath(spark, path).update(set={"id": "5"})
    write(spark.sql("SELECT timestamp_ntz'2020-01-01' t"), path, mergeSchema=True)
    features = deltalake.DeltaTable(path).protocol().writer_features
    assert {"changeDataFeed", "timestampNtz"} <= set(features)


@pytest.mark.parametrize(
    ("feature", "field", "fault"),
    [
        ("generatedColumns", {"delta.generationExpression": "1"}, "generated column `id`"),
        ("identityColumns", {"delta.identity.start": 1}, "identity column `id`"),
        ("domainMetadata", {}, "domainMetadata"),
    ],
)
def test_some_tables_are_only_read(spark, path, feature, field, fault):
    write(spark.range(1, 2), path)
    add_version(path, protocol(feature, for_readers=False), with_field(path, metadata=field))
    assert rows_of(read(spark, path)) == [(1,)]
    with pytest.raises(UnsupportedError, match=fault):
        write(spark.range(1), path)


@pytest.mark.parametrize(
    ("feature", "kind"), [("typeWidening", "long"), ("variantType", "variant")]
)
def test_some_tables_are_not_even_read(spark, path, feature, kind):
    write(spark.range(1), path)
    add_version(path, protocol(feature), with_field(path, type=kind))
    with pytest.raises(UnsupportedError, match=r"typeWidening|ariant"):
        read(spark, path)


@pytest.mark.parametrize(
    "notes",
    [
        {"delta.invariants": json.dumps({"expression": {"expression": "s < 'abc'"}})},
        {"__CHAR_VARCHAR_TYPE_STRING": "varchar(2)"},
    ],
)
def test_what_a_column_demands_holds(spark, path, notes):
    write(spark.sql("SELECT 'a' s"), path)
    add_version(path, with_field(path, metadata=notes))
    write(spark.sql("SELECT 'ab' s"), path)
    with pytest.raises(DeltaInvariantViolationException, match="abc"):
        write(spark.sql("SELECT 'abc' s"), path)


def test_a_file_that_the_library_would_fail_to_remove_is_not_replaced(spark, path):
    write(spark.range(1), path)
    [add], [file] = actions_of(path, 0, "add"), data_files(path)
    file.with_name("Zürich.parquet").write_bytes(file.read_bytes())
    add_version(path, {"add": add | {"path": "Zürich.parquet"}})
    assert read(spark, path).count() == 2
    with pytest.raises(UnsupportedError, match="Zürich"):
        write(spark.range(1), path, "overwrite")


def test_a_log_is_read_from_its_checkpoint(spark, path):
    for n in range(5):
        write(spark.range(n, n + 1), path, **{"delta.checkpointInterval": "2"})
    log = data_files(path)[0].with_name("_delta_log")
    for version in range(3):
        (log / f"{version:020}.json").unlink()
    assert rows_of(read(spark, path).where("id > 0")) == [(1,), (2,), (3,), (4,)]
