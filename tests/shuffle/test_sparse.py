"""Shuffles of few records into very many partitions."""

import pytest

from lineal.shuffle.blocks import DamagedError, creating, read_blocks
from tests.observing import Watcher, delete, flip, stored


def test_a_file_with_few_blocks_has_no_slot_for_the_other_partitions(tmp_path):
    path = tmp_path / "output"
    with creating(str(path), 100_000) as writer:
        for partition, block in (99_999, b"last"), (7, b"one"), (7, b"two"):
            writer.write(partition, block, 1)
        file = writer.finish(str(path))
    assert file.size < 200 and (file.records, file.filled) == (3, (7, 99_999))
    assert [list(read_blocks(file, each)) for each in (7, 8, 99_999)] == [
        [b"one", b"two"],
        [],
        [b"last"],
    ]
    flip(path, file.size - 1)
    with pytest.raises(DamagedError):
        list(read_blocks(file, 99_999))


def test_sparse_and_full_outputs_are_read_in_map_order_and_recovered(make_context):
    sc = make_context()
    parts = [[(5, "first")], [(key, "full") for key in range(300)], [], [(305, "x"), (5, "last")]]
    groups = sc.parallelize(parts, 4).flatMap(list).groupByKey(300).mapValues(list)
    found = groups.collectAsMap()
    assert found[5] == ["first", "full", "last"] and found[305] == ["x"] and len(found) == 301
    watcher = Watcher(sc)
    delete(stored(sc, "shuffle")[0][3])
    assert groups.collectAsMap() == found and watcher.partitions("groupByKey") == [3]
