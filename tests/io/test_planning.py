import json
import os

from hypothesis import given
from hypothesis import strategies as st

from lineal.io.planning import Limits, plan_scan, plan_text
from lineal.io.stores import FileInfo


def files_of(sizes):
    return [FileInfo(str(index), size) for index, size in enumerate(sizes)]


def test_a_real_scan_of_100_files_is_reproduced(shared):
    case = json.loads((shared / "cases/file_partitions.json").read_text())
    limits = Limits(case["parallelism"], case["maxPartitionBytes"], case["openCostInBytes"])
    plan = plan_scan(files_of(case["sizes"]), limits, lambda _: True)
    found = [[[int(s.file.path), s.start, s.end] for s in each] for each in plan.partitions]
    assert len(found) == 150
    assert found == case["partitions"]


@given(st.lists(st.integers(0, 300)), st.integers(1, 20), st.integers(1, 200), st.integers(0, 50))
def test_every_byte_is_in_one_split(sizes, count, most, cost):
    def splittable(path):
        return path != "0"

    files = files_of(sizes)
    plans = (
        plan_text(files, count, splittable),
        plan_scan(files, Limits(count, most, cost), splittable),
    )
    for plan in plans:
        splits = [split for each in plan.partitions for split in each]
        covered = sorted((int(s.file.path), at) for s in splits for at in range(s.start, s.end))
        assert covered == [(n, at) for n, size in enumerate(sizes) for at in range(size)]
        assert all(split.is_whole for split in splits if split.file.path == "0")


def plan(run_script, *args, **options):
    source = "import sys; from lineal.cli import main; sys.exit(main())"
    return run_script(source, "plan", *args, **options)


def test_the_command_prints_the_ranges_and_the_reason(put, run_script):
    out = plan(run_script, put("a.txt", "aaaa\nbb\ncc\n"), "--min-partitions=2").stdout
    assert out.startswith("3 partitions from 1 files")
    assert "the split size is 5.0 B" in out
    assert f"partition 1: 5.0 B\n  {os.path.abspath('a.txt')} [5, 10)" in out


def test_the_command_plans_a_table_as_its_reader_does(make_context, put, run_script):
    put("t/k=1/a.csv", "1,2\n" * 500), put("t/k=2/b.csv", "1,2\n" * 100)
    conf = {"spark.sql.files.maxPartitionBytes": "1k", "spark.sql.files.openCostInBytes": "0"}
    out = plan(run_script, "t", "--cores=2", *(f"--conf={k}={v}" for k, v in conf.items())).stdout
    assert out.startswith(f"{make_context(conf=conf).csvFile('t').getNumPartitions()} partitions")
    assert "read as csv" in out


def test_the_command_names_a_missing_path(run_script):
    done = plan(run_script, "missing", check=False)
    assert (done.returncode, "does not exist" in done.stderr) == (1, True)
