import json
import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lineal.errors import UnsupportedError
from lineal.sql.errors import AnalysisException
from tests.io.stores.conftest import _no_cloud_metadata, s3, s3_client, s3_endpoint  # noqa: F401


def read(spark, path, **options):
    return spark.read.format("hudi").options(**options).load(str(path))


def texts(frame):
    return sorted(map(repr, frame.collect()))


def test_each_table_gives_the_rows_and_types_that_spark_read(spark, archives, unpack):
    compared = []
    for name in sorted(each for each in archives if "lance" not in each):
        path = unpack(name)
        if (gold := path.with_name("gold_data")).exists():
            ours, theirs = read(spark, path), spark.read.parquet(str(gold))
            assert ours.dtypes == theirs.dtypes, name
            assert texts(ours) == texts(theirs), name
            compared.append(name)
    assert len(compared) >= 60
    assert {"mor/table_evo_add_col", "mor/table_uncommitted_log_v9"} < set(compared)


def test_a_file_from_before_a_column_was_added_has_nulls(spark, unpack):
    """No such table is to be had without logs, so this adds the column to one's last commit."""
    path = unpack("cow/v6_simplekeygen_nonhivestyle")
    before = read(spark, path)
    last = max((path / ".hoodie").glob("*.commit"))
    commit = json.loads(last.read_text())
    schema = json.loads(commit["extraMetadata"]["schema"])
    schema["fields"].append({"name": "added", "type": ["null", "long"], "default": None})
    commit["extraMetadata"]["schema"] = json.dumps(schema)
    last.write_text(json.dumps(commit))
    [newest] = path.glob(f"30/*_{last.stem}.parquet")
    pq.write_table(pq.ParquetFile(newest).read().append_column("added", pa.array([7])), newest)
    rows = read(spark, path)
    assert sorted(map(tuple, rows.select("id", "added").collect())) == [
        (1, None),
        (2, None),
        (3, None),
        (4, 7),
    ]
    assert rows.where("added is null").count() == 3
    with pytest.raises(AnalysisException, match="other columns"):
        before.count()


@pytest.mark.parametrize(
    "name", ["cow/v6_complexkeygen_hivestyle", "mor/v6_simplekeygen_nonhivestyle"]
)
def test_a_filter_leaves_other_partitions_unread(spark, unpack, name):
    path = unpack(name)
    for file in path.glob("*20/**/*.parquet"):
        file.write_bytes(b"spoiled")
    rows = read(spark, path).where("byteField in (10, 30)")
    assert sorted(map(tuple, rows.select("id", "isActive").collect())) == [
        (1, False),
        (3, True),
        (4, True),
    ]


@pytest.mark.parametrize(
    "name", ["cow/v6_simplekeygen_nonhivestyle", "cow/v8_simplekeygen_nonhivestyle"]
)
def test_a_file_counts_if_its_commit_was_archived_and_not_if_it_failed(spark, unpack, name):
    path = unpack(name)
    expected = texts(read(spark, path))
    [old] = path.glob("20/*.parquet")
    first = old.stem.rpartition("_")[2]
    for file in [*path.glob(f".hoodie/{first}*"), *path.glob(f".hoodie/timeline/{first}*")]:
        file.unlink()
    for file_id in old.name[0], "0":
        old.with_name(file_id + old.name[1:].replace(first, "20990101000000000")).write_bytes(
            b"unfinished"
        )
    assert texts(read(spark, path)) == expected


def test_a_table_in_s3(spark, unpack, s3, s3_client):  # noqa: F811
    path, (bucket, settings) = unpack("mor/v8_trips_8i3u1d"), s3
    for file in (each for each in path.rglob("*") if each.is_file()):
        s3_client.put_object(
            Bucket=bucket.removeprefix("s3a://"),
            Key=f"t/{file.relative_to(path)}",
            Body=file.read_bytes(),
        )
    for key, value in settings.items():
        spark.conf.set(key, value)
    assert texts(read(spark, f"{bucket}/t")) == texts(read(spark, path)) != []


def test_a_table_has_a_name_in_sql(spark, unpack):
    path = unpack("mor/v6_trips_8i3d")
    spark.sql(f"CREATE TEMPORARY VIEW trips USING hudi OPTIONS (path '{path}')")
    assert spark.table("trips").count() == spark.sql(f"SELECT * FROM hudi.`{path}`").count() == 5


@pytest.mark.parametrize(
    "setting",
    [
        "hoodie.compaction.payload.class=org.example.Payload",
        "hoodie.bootstrap.base.path=/elsewhere",
    ],
)
def test_a_table_that_would_be_misread_is_refused(spark, unpack, setting):
    path, name = unpack("mor/v6_trips_8i1u"), setting.partition("=")[0]
    file = path / ".hoodie/hoodie.properties"
    others = [each for each in file.read_text().splitlines() if not each.startswith(name)]
    file.write_text("\n".join([*others, setting]))
    with pytest.raises(UnsupportedError, match="is not supported"):
        read(spark, path).count()


def test_what_else_is_refused(spark, unpack, monkeypatch):
    path = unpack("cow/v6_nonpartitioned")
    with pytest.raises(UnsupportedError, match="incremental query"):
        read(spark, path, **{"hoodie.datasource.query.type": "incremental"})
    with pytest.raises(UnsupportedError, match=r"as\.of\.instant"):
        read(spark, path, **{"as.of.instant": "2024-01-01"})
    with pytest.raises(UnsupportedError, match="Writing"):
        spark.range(1).write.format("hudi").mode("append").save(str(path))
    with pytest.raises(UnsupportedError, match="LANCE"):
        read(spark, unpack("cow/v9_lance_nonpartitioned"))
    with pytest.raises(AnalysisException, match="not a Hudi table"):
        read(spark, path.parent)
    with monkeypatch.context() as patched, pytest.raises(UnsupportedError, match=r"'\.\[hudi\]'"):
        patched.setitem(sys.modules, "hudi", None)
        read(spark, path)
    shutil.copy(path / ".hoodie/hoodie.properties", path / ".hoodie/.schema/1.schemacommit")
    with pytest.raises(UnsupportedError, match=r"schema\.on\.read"):
        read(spark, path)
