import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineal.errors import JobFailedError, UnsupportedError
from lineal.io.commit import Output
from lineal.io.inputs import Files
from lineal.io.stores import Stores, remote
from lineal.io.stores.objects import ObjectStore


@pytest.fixture(params=["s3", "gcs", "hdfs"])
def cluster(request, make_context):
    root, conf = request.getfixturevalue(request.param)
    return make_context(conf=conf), root


def test_text_in_every_mode(cluster):
    sc, root = cluster
    out, numbers = f"{root}/a b/out", list(map(str, range(100_000)))
    sc.parallelize(numbers, 2).saveAsTextFile(out)
    assert sc.textFile(out, 7).collect() == numbers
    with pytest.raises(FileExistsError):
        sc.parallelize("a").saveAsTextFile(out)
    sc.textFile(out).filter(lambda line: line == "7").saveAsTextFile(out, "gzip", mode="overwrite")
    sc.parallelize("8", 1).saveAsTextFile(out, mode="append")
    with pytest.raises(JobFailedError):
        sc.parallelize([1, 0]).map(lambda n: 1 / n).saveAsTextFile(out, mode="overwrite")
    assert sorted(sc.textFile(f"{root}/a*/out/part-*").collect()) == ["7", "8"]
    with pytest.raises(FileNotFoundError):
        sc.textFile(f"{root}/missing").count()


def test_a_failed_first_write_leaves_the_name_free(cluster):
    sc, root = cluster
    with pytest.raises(JobFailedError):
        sc.parallelize([1, 0]).map(lambda n: 1 / n).saveAsTextFile(f"{root}/out")
    sc.parallelize("a").saveAsTextFile(f"{root}/out")
    assert sc.textFile(f"{root}/out").collect() == ["a"]


def test_partitioned_tables(cluster):
    sc, root = cluster
    options = {"partitionBy": "k", "mode": "overwrite", "partitionOverwriteMode": "dynamic"}
    for name in ("Parquet", "Orc", "Csv", "Json"):
        for rows in [(1, "x/y"), (2, "50% é")], [(3, "x/y")]:
            save = getattr(sc.parallelize(rows, 1), f"saveAs{name}File")
            save(f"{root}/{name}", "n int, k string", **options)
        rows = getattr(sc, f"{name.lower()}File")(f"{root}/{name}", "n int").collect()
        assert sorted(rows) == [(2, "50% é"), (3, "x/y")]


def test_a_listing_of_more_than_one_page(s3, s3_client):
    root, conf = s3
    names = [f"logs/{n:04d}" for n in range(1100)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda key: s3_client.put_object(Bucket=root[6:], Key=key, Body=b"x"), names))
    assert s3_client.list_objects_v2(Bucket=root[6:])["IsTruncated"]
    found = Files(f"s3://{root[6:]}/logs/", conf.items()).flat()
    assert [file.path for file in found] == [f"s3://{root[6:]}/{name}" for name in names]


def test_directories_are_listed_at_the_same_time(s3, s3_client, monkeypatch):
    root, conf = s3
    for day in range(4):
        s3_client.put_object(Bucket=root[6:], Key=f"t/day={day}/part", Body=b"x")
    children, all_waiting = ObjectStore.children, threading.Barrier(4, timeout=30)

    def wait_for_the_others(store, directory):
        if "day=" in directory:
            all_waiting.wait()
        return children(store, directory)

    monkeypatch.setattr(ObjectStore, "children", wait_for_the_others)
    assert len(Files(f"{root}/t", conf.items()).partitioned()) == 4


def test_after_each_request_of_an_overwrite_the_data_is_old_or_new(s3, monkeypatch):
    root, conf = s3
    store, seen = Stores(conf.items()).at(root), []

    def write(size):
        with Output(Stores(conf.items()), f"{root}/t", "overwrite") as output:
            staged = [output.staging.create(n, "") for n in range(2)]
            for stream, _ in staged:
                with stream:
                    stream.write(b"x" * size)
            output.publish(part for _, part in staged)

    class Watched:
        def __getattr__(self, name, client=store._client):
            if name not in ("get_file_info", "open_input_file"):
                seen.append([file.size for file in Files(f"{root}/t", conf.items()).flat()])
            return getattr(client, name)

    write(1)
    monkeypatch.setattr(store, "_client", Watched())
    monkeypatch.setattr(store, "concurrency", 1)
    write(2)
    switch = seen.index([2, 2])
    assert switch > 5
    assert seen == [[1, 1]] * switch + [[2, 2]] * (len(seen) - switch)


def test_a_path_without_a_scheme_is_on_the_default_file_system(s3, s3_client):
    root, conf = s3
    s3_client.put_object(Bucket=root[6:], Key="in/a", Body=b"x")
    (file,) = Files("/in", [*conf.items(), ("spark.hadoop.fs.defaultFS", root)]).flat()
    assert file.path == f"{root}/in/a"


def test_a_whole_bucket_is_never_overwritten(s3):
    with pytest.raises(ValueError, match="refusing to overwrite all of s3a://"):
        Output(Stores(s3[1].items()), s3[0], "overwrite")


def test_a_setting_that_cannot_be_honoured_is_refused():
    with pytest.raises(UnsupportedError, match=r"encryption\.algorithm"):
        Stores([("spark.hadoop.fs.s3a.encryption.algorithm", "SSE-KMS")]).at("s3a://bucket/a")


@given(st.lists(st.tuples(st.none() | st.integers(0, 120), st.integers(-1, 40))))
def test_a_range_reader_reads_as_a_file_does(monkeypatch, steps):
    monkeypatch.setattr(remote, "_LEAST", 4)
    data, position = bytes(range(100)), 0
    stream = remote.RangeReader(lambda at, length: data[at : at + length], len(data))
    for target, size in steps:
        position = position if target is None else stream.seek(target)
        expected = data[position:] if size < 0 else data[position : position + size]
        assert stream.read(size) == expected
        position += len(expected)


def test_hadoops_client_and_ours_see_the_same_files(hdfs, make_context, run_on_pyspark):
    root, conf = hdfs
    sc, web = make_context(conf=conf), f"webhdfs://{next(iter(conf.values()))}"
    sc.parallelize(["é", "b"]).saveAsTextFile(f"{root}/ours")
    run_on_pyspark(f"""
        from pyspark import SparkConf, SparkContext
        sc = SparkContext("local[2]", conf=SparkConf().set("spark.ui.enabled", "false"))
        sc.textFile("{web}/ours").saveAsTextFile("{web}/theirs")
    """)
    assert sc.textFile(f"{web}/theirs").collect() == ["é", "b"]
