import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lineal import TaskContext
from lineal.errors import JobFailedError
from lineal.io import commit, owners
from lineal.io.errors import MalformedInputError
from lineal.io.inputs import Files


def lines(sc, path="out"):
    return sorted(sc.textFile(path).collect())


@pytest.fixture(params=["exchange", "record"])
def either_way(request, monkeypatch):
    if request.param == "record":
        monkeypatch.setattr(commit, "exchange", lambda *_: False)


def test_the_modes(sc, either_way):
    sc.parallelize("ab", 2).saveAsTextFile("out")
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-00000", "part-00001"]
    with pytest.raises(FileExistsError, match=r"out already exists.*overwrite"):
        sc.parallelize("c").saveAsTextFile("out")
    sc.parallelize([0]).map(lambda n: 1 / n).saveAsTextFile("out", mode="ignore")
    sc.parallelize("c").saveAsTextFile("out", mode="append")
    assert lines(sc) == ["a", "b", "c"]
    sc.parallelize("d", 1).saveAsTextFile("out", mode="Overwrite")
    assert (lines(sc), os.listdir(), len(os.listdir("out"))) == (["d"], ["out"], 2)
    with pytest.raises(ValueError, match="unknown save mode"):
        sc.parallelize("e").saveAsTextFile("out", mode="replace")


def test_a_job_may_overwrite_its_own_input(sc, either_way):
    sc.parallelize("abc").saveAsTextFile("out")
    sc.textFile("out").map(str.upper).saveAsTextFile("out", mode="overwrite")
    assert lines(sc) == ["A", "B", "C"]


@pytest.mark.parametrize("mode", ["overwrite", "append"])
def test_a_write_whose_last_task_fails_leaves_the_old_data(sc, mode):
    sc.parallelize("ab").saveAsTextFile("out")
    before = sorted(Path().rglob("*"))
    with pytest.raises(JobFailedError, match="ZeroDivisionError"):
        sc.parallelize([3, 2, 1, 0], 4).map(lambda n: 1 / n).saveAsTextFile("out", mode=mode)
    assert (lines(sc), sorted(Path().rglob("*"))) == (["a", "b"], before)


def test_nothing_shows_while_the_job_runs(sc, put):
    put("old/part", "x")
    seen = sc.parallelize(range(4), 4).map(
        lambda _: (os.path.exists("new"), len(Files("old").flat()))
    )
    seen.saveAsTextFile("new")
    assert set(lines(sc, "new")) == {"(False, 1)"}
    seen.saveAsTextFile("old", mode="append")
    assert set(lines(sc, "old")) == {"x", "(True, 1)"}


def test_only_the_attempt_that_succeeded_is_committed(sc):
    def die_midway(n):
        if n % 50_000 == 49_000 and TaskContext.get().attemptNumber() == 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return n

    sc.range(100_000, numSlices=2).map(die_midway).saveAsTextFile("out")
    assert sc.textFile("out").map(int).collect() == list(range(100_000))


def test_concurrent_appends_all_count(sc):
    with ThreadPoolExecutor(6) as pool:
        list(
            pool.map(lambda n: sc.parallelize([n]).saveAsTextFile("out", mode="append"), range(60))
        )
    assert lines(sc) == sorted(map(str, range(60)))
    assert os.listdir() == ["out"]


def test_a_dynamic_overwrite_replaces_only_the_partitions_that_it_writes(sc):
    def save(rows, **options):
        sc.parallelize(rows).saveAsJsonFile(
            "t", ["v", "k"], partitionBy="k", mode="overwrite", **options
        )
        return sorted(sc.jsonFile("t").collect())

    save([("old", 1), ("old", 2)])
    assert save([("new", 2), ("new", 3)], partitionOverwriteMode="dynamic") == [
        ("new", 2),
        ("new", 3),
        ("old", 1),
    ]
    assert save([("all", 4)]) == [("all", 4)]


def test_an_overwrite_follows_a_link_to_the_target_but_none_inside_it(sc, put, either_way):
    put("real/old", "x"), put("kept/data", "y")
    os.symlink("real", "out"), os.symlink("../kept", "real/link")
    sc.parallelize("a").saveAsTextFile("out", mode="overwrite")
    assert (os.path.islink("out"), lines(sc, "real"), lines(sc, "kept")) == (True, ["a"], ["y"])


# Dies before the nth change to the file system. The process is forked so that it starts quickly.
KILLED_DRIVER = """
    import ctypes, os, psutil, shutil, signal, socket, sys
    from itertools import count
    from lineal.io import commit
    from lineal.io.stores import Stores

    way = sys.argv[1]
    if way != "exchange":
        commit.exchange = lambda *_: False

    def write(target, text, keys, mode="overwrite"):
        with commit.Output(Stores(), target, mode, way == "dynamic") as output:
            parts = []
            for key in keys:
                stream, part = output.staging.create(key, "", f"k={key}")
                with stream:
                    stream.write(text.encode())
                parts.append(part)
            output.publish(parts)

    def die_at(step, steps=count()):
        changes = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "open", "ctypes.dlsym")
        def hook(event, _):
            if event in changes and next(steps) == step:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(hook)

    for step in count():
        write(f"{step}/t", "old", [1, 2])
        if not (pid := os.fork()):
            die_at(step)
            write(f"{step}/t", "new", [2, 3], "append" if way == "append" else "overwrite")
            os._exit(0)
        if (status := os.waitpid(pid, 0)[1]) != signal.SIGKILL:
            print(step + 1)
            sys.exit(status)
"""


def contents(path):
    found = [each.file.path for each in Files(path).partitioned()]
    return sorted(f"{Path(each).parent.name[2:]}{Path(each).read_text()}" for each in found)


@pytest.mark.parametrize(
    ("way", "new"),
    [
        ("exchange", ["2new", "3new"]),
        ("record", ["2new", "3new"]),
        ("dynamic", ["1old", "2new", "3new"]),
        ("append", ["1old", "2new", "2old", "3new"]),
    ],
)
def test_a_driver_killed_at_any_point_leaves_the_old_data_or_the_new(sc, run_script, way, new):
    steps, old = int(run_script(KILLED_DRIVER, way).stdout), ["1old", "2old"]
    outcomes = [contents(f"{step}/t") for step in range(steps)]
    switch = outcomes.index(new)
    assert 5 < switch < steps - 1
    assert outcomes == [old] * switch + [new] * (steps - switch)
    for step, outcome in enumerate(outcomes):
        assert contents(f"{step}/t/k=2") == [each for each in outcome if each[0] == "2"]
        assert contents(f"{step}/t/*/part-*") == outcome
        # The next write clears away the remains, and changes nothing else.
        sc.parallelize([]).saveAsJsonFile(
            f"{step}/t", "k int, v int", partitionBy="k", mode="append"
        )
        assert contents(f"{step}/t") == outcome
        assert (
            len([each for each in Path(f"{step}/t").rglob("*") if each.is_file()])
            == len(outcome) + 1
        )
        sc.parallelize([]).saveAsTextFile(f"{step}/t", mode="overwrite")
        assert os.listdir(f"{step}") == ["t"]


def test_a_stored_commit_record_is_still_honoured(sc, put, fixtures):
    (
        put("out/part-old", "old"),
        put("out/part-new", "new"),
        put("out/_SUCCESS"),
        os.mkdir("out/_lineal"),
    )
    shutil.copy(fixtures / "commit-record-v1.json", "out/_lineal/job.prepared")
    assert lines(sc) == ["old"]
    shutil.copy("out/_lineal/job.prepared", "out/_lineal/job.committed")
    assert lines(sc) == ["new"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"version": 2}', "upgrade lineal"),
        ('{"version": 1, "added": [], "removed": ["../x"]}', "outside of its directory"),
        ("{", "cannot read the commit record"),
    ],
)
def test_a_record_that_cannot_be_trusted_is_an_error(sc, put, record, message):
    put("out/_lineal/job.committed", record)
    with pytest.raises(MalformedInputError, match=message):
        lines(sc)


def test_a_job_on_another_machine_of_the_same_name_is_not_swept(sc, put, monkeypatch):
    with monkeypatch.context() as there:
        there.setattr(owners, "_BOOT_ID", put("boot", "another"))
        staged = put(f"out/_lineal/job_{owners.machine()}_99999999/part", "theirs")
    sc.parallelize("a").saveAsTextFile("out", mode="append")
    assert (lines(sc), Path(staged).read_text()) == (["a"], "theirs")
