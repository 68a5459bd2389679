import pytest

from lineal.executor.cluster.build import build, mismatch


@pytest.mark.parametrize("name", ["Python", "lineal", "the hash function", "duckdb"])
def test_a_difference_names_both_sides_and_the_cure(name):
    message = mismatch("A worker", build() | {name: "other"}, build())
    assert f"A worker has {name} other, but the driver has {build()[name]}. Install" in message


def test_a_machine_without_the_sql_extra_may_join():
    theirs = {name: value for name, value in build().items() if name != "duckdb"}
    assert mismatch("A worker", theirs, build()) is None
