import pytest

from lineal.shuffle.blocks import creating, read_blocks
from tests.observing import flip

BLOCKS = [[b"one", b"two"], [], [b"three"]]


def write(path, order=(0, 2, 0)):
    left = [list(blocks) for blocks in BLOCKS]
    with creating(str(path), 3) as writer:
        for partition in order:
            writer.write(partition, left[partition].pop(0), 1)
        return writer.finish(str(path))


def read_all(file):
    return [list(read_blocks(file, partition)) for partition in range(3)]


def test_a_fingerprint_ignores_how_partitions_are_interleaved(tmp_path):
    first, second = write(tmp_path / "a"), write(tmp_path / "b", (2, 0, 0))
    assert read_all(first) == read_all(second) == BLOCKS
    assert first.fingerprint == second.fingerprint


def test_any_flipped_byte_or_cut_is_noticed(tmp_path):
    path = tmp_path / "a"
    for position in range(write(path).size):
        for damage in (flip, lambda path, size: path.write_bytes(path.read_bytes()[:size])):
            file = write(path)
            damage(path, position)
            try:
                assert read_all(file) == BLOCKS  # only the offset of no blocks is never used
                assert damage is flip and file.size - 40 <= position < file.size - 32
            except OSError:
                continue


def test_a_zeroed_file_is_not_an_empty_one(tmp_path):
    file = write(path := tmp_path / "a")
    path.write_bytes(bytes(file.size))
    with pytest.raises(OSError, match="checksum"):
        list(read_blocks(file, 1))


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(KeyError), creating(str(tmp_path / "a"), 1):
        raise KeyError
    assert not list(tmp_path.iterdir())
