import os
from pathlib import Path

import pytest

from lineal.io.paths import absolute


@pytest.mark.parametrize(
    ("path", "default", "normal"),
    [
        ("s3a://bucket//data/./old/../new/", "", "s3a://bucket/data/new"),
        ("s3a://bucket/data/..", "", "s3a://bucket"),
        ("hdfs://host:8020/to:me@home", "", "hdfs://host:8020/to:me@home"),
        ("hdfs:///", "", "hdfs://"),
        ("/data", "hdfs:///", "hdfs:///data"),
    ],
)
def test_a_url_has_one_spelling(path, default, normal):
    assert absolute(path, default) == normal


@pytest.mark.parametrize("path", [Path("s3a://bucket/out"), "hdfs:/user/out"])
def test_a_url_with_one_slash_is_not_written_to_the_local_disk(sc, path):
    with pytest.raises(ValueError, match="needs //"):
        sc.parallelize("a").saveAsTextFile(path)
    assert os.listdir() == []


@pytest.mark.parametrize("secret", ["hunter2", "hunter2/more"])
def test_a_key_in_a_url_is_refused_without_being_shown(secret):
    for path, default in (f"s3a://id:{secret}@bucket/a", ""), ("a", f"s3a://id:{secret}@bucket"):
        with pytest.raises(ValueError, match="cannot hold a password") as caught:
            absolute(path, default)
        assert "hunter2" not in str(caught.value)
