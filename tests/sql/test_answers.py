"""lineal against Spark's recorded answers."""

import re

import pytest

from tests.sql.answers import CASES, answers, in_order, recorded, sorts

NAMES = sorted(path.stem for path in CASES.glob("*.sql"))
EXCHANGES = {"spark.sql.adaptive.enabled": "false", "spark.sql.autoBroadcastJoinThreshold": "-1"}
PLANS = {
    "adaptive": {},
    "broadcast": {"spark.sql.adaptive.enabled": "false"},
    "shuffled": EXCHANGES | {"spark.sql.shuffle.partitions": "3"},
    "unoptimized": {"spark.sql.optimizer.excludedRules": "*"},
}


def agrees(ours, theirs):
    if "error" not in theirs or "error" not in ours:
        return ours == theirs
    # Where Spark names a condition and lineal does too, they must be of one family.
    if ours["error"] == "INTERNAL_ERROR" or re.search("not support|^Stage", ours["message"]):
        return False
    return (
        not (ours["error"] and theirs["error"])
        or ours["error"] in theirs["error"]
        or theirs["error"] in ours["error"]
    )


def disagreements(spark, name):
    expected = recorded(name)
    found = list(answers(spark, name))
    assert [query for query, _ in found] == [each.pop("query") for each in expected], (
        "record it again"
    )
    for (query, ours), theirs in zip(found, expected):
        if "rows" in theirs and not sorts(query):
            theirs["rows"] = in_order(theirs["rows"])
        if agrees(ours, theirs) == ("-- differs:" in query):
            same = {key for key in ours if ours[key] == theirs.get(key)}
            shown = [{k: v for k, v in each.items() if k not in same} for each in (ours, theirs)]
            yield f"{query}\n  lineal: {shown[0]}\n  Spark:  {shown[1]}"


def check(spark, name):
    if wrong := list(disagreements(spark, name)):
        pytest.fail("\n".join(wrong), pytrace=False)


@pytest.mark.parametrize("name", NAMES)
def test_queries_give_sparks_answers(spark, name):
    check(spark, name)


@pytest.mark.parametrize("name", [each for each in NAMES if each.startswith("queries")])
@pytest.mark.parametrize("plan", list(PLANS)[1:])
def test_the_plan_does_not_change_an_answer(spark, name, plan):
    for key, value in PLANS[plan].items():
        spark.conf.set(key, value)
    check(spark, name)
