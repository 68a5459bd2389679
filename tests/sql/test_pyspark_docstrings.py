"""The examples in the installed PySpark's SQL docstrings, read from there and run on lineal."""

import json

import pytest

from tests.sql.docstrings import GROUPS, differences, is_unsupported

# The least share that must pass. The aim is 90% for each class, and 75% for the functions.
FLOORS = {"Column": 0.9, "GroupedData": 0.9, "readwriter": 0.9, "functions": 0.75}
# These fall short of it. Many examples need streams, or one order of rows.
FLOORS |= {"DataFrame": 0.83, "Window": 0.8}


@pytest.mark.timeout(600)
@pytest.mark.parametrize("group", GROUPS)
def test_pysparks_examples_pass(run_script, pyspark_directory, tmp_path, group):
    source = "import sys; from tests.sql.docstrings import main; main(*sys.argv[1:])"
    run_script(source, group, "", "outcomes.json")
    outcomes, listed = json.loads((tmp_path / "outcomes.json").read_text()), differences()
    passed = sum(not report for report in outcomes.values())
    print(f"{passed} of {len(outcomes)} docstrings pass")
    unexplained = [
        report or f"{name} is listed as a difference, and passes"
        for name, report in outcomes.items()
        if (listed[name] not in report if name in listed else report and not is_unsupported(report))
    ]
    assert not unexplained, "\n".join(unexplained)
    assert passed >= FLOORS.get(group, 0) * len(outcomes) and passed
