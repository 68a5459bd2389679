"""The example programs that come with PySpark, unchanged, under `lineal run`."""

import random
import re

import pytest


@pytest.fixture
def run(run_script, pyspark_directory, tmp_path):
    def run(name, *args, text=None, options=()):
        source = (pyspark_directory / f"examples/src/main/python/{name}.py").read_text()
        if text:
            (tmp_path / "input.txt").write_text(text)
            args = "input.txt", *args
        return run_script(source, *args, via=["-m", "lineal", "run", *options]).stdout

    return run


def test_wordcount(run):
    counts = run("wordcount", text="to be or\nnot to be\n").splitlines()
    assert sorted(counts) == ["be: 2", "not: 1", "or: 1", "to: 2"]


def test_pi(run):
    assert float(run("pi").split()[-1]) == pytest.approx(3.1416, abs=0.05)


def test_sort(run):
    assert run("sort", text="10 -3 7\n7 2\n").split() == ["-3", "2", "7", "7", "10"]


def test_pagerank(run):
    hub = spoke = 1.0
    for _ in range(10):
        hub, spoke = 0.15 + 0.85 * 2 * spoke, 0.15 + 0.85 * hub / 2
    printed = run("pagerank", 10, text="a b\na c\nb a\nc a\n")
    ranks = {page: float(rank) for page, rank in re.findall(r"(\w) has rank: (.*)\.", printed)}
    assert ranks == pytest.approx({"a": hub, "b": spoke, "c": spoke})


def test_kmeans(run):
    printed = run("kmeans", 2, 0.0001, text="0\n1\n2\n90\n91\n92\n")
    assert sorted(map(float, re.findall(r"\[([\d.]+)\]", printed))) == [1, 91]


def test_transitive_closure(run):
    draw, edges = random.Random(42).randrange, set()
    while len(edges) < 200:
        if (edge := (draw(100), draw(100)))[0] != edge[1]:
            edges.add(edge)
    reach = [{b for a, b in edges if a == start} for start in range(100)]
    for middle in range(100):
        reach = [each | reach[middle] if middle in each else each for each in reach]
    # Without this setting the program doubles its partitions in each round, on Spark too.
    printed = run("transitive_closure", options=["--conf", "spark.default.parallelism=2"])
    assert printed == f"TC has {sum(map(len, reach))} edges\n"


def test_sql_basics(run, tmp_path):
    (inputs := tmp_path / "examples/src/main/resources").mkdir(parents=True)
    (inputs / "people.json").write_text('{"name":"Ada"}\n{"name":"Bo","age":30}\n')
    (inputs / "people.txt").write_text("Ada, 29\nCy, 19\n")
    printed = run("sql/basic")
    people = "+----+----+\n| age|name|\n+----+----+\n|NULL| Ada|\n|  30|  Bo|\n+----+----+\n"
    assert printed.count(people) == 4
    for part in " |-- age: long (nullable = true)\n", "|  Bo|       31|\n", "|NULL|    1|\n":
        assert part in printed
    assert printed.endswith("Name: Cy\n+----+\n|name|\n+----+\n| Ada|\n|  Cy|\n+----+\n\n")
