"""No choice of the optimizer's or the planner's changes the rows of a query."""

import os

import pytest

from lineal.sql.optimizer import rules
from lineal.sql.planner import exchanges, joins
from lineal.sql.plans.building import defined_ids
from tests.sql.answers import answer, in_order
from tests.sql.random_queries import query, tables

FIXED = {"adaptive.enabled": False}
SHUFFLED = FIXED | {"autoBroadcastJoinThreshold": -1}
WAYS = [
    {"optimizer.excludedRules": "*"},
    FIXED,
    SHUFFLED | {"shuffle.partitions": 1},
    SHUFFLED | {"shuffle.partitions": 5},
    SHUFFLED | {"shuffle.partitions": 2, "optimizer.excludedRules": "*"},
]
FIRST, ROUNDS = map(int, os.environ.get("LINEAL_RANDOM_QUERIES", "1,4").split(","))


@pytest.fixture
def checked_rules(monkeypatch):
    """After each rule, the plan still has its columns, and uses only what it defines once."""

    def checked(rule):
        def apply(plan):
            made = rule(plan)
            assert plan.ids <= made.ids and not made.free, rule.__name__
            if rule.__name__ != "finish_analysis":
                assert len(defined_ids(made)) == sum(len(set(x.defined)) for x in made.walk()), (
                    rule.__name__
                )
            return made

        apply.__name__ = rule.__name__
        return apply

    wrapped = {rule: checked(rule) for rule in rules.RULES}
    monkeypatch.setattr(rules, "RULES", [wrapped[rule] for rule in rules.RULES])
    monkeypatch.setattr(rules, "REQUIRED", [wrapped[rule] for rule in rules.REQUIRED])


def rows_with(spark, settings, text):
    for key, value in settings.items():
        spark.conf.set(f"spark.sql.{key}", value)
    found = answer(spark, text)
    spark.sql("RESET")
    assert "error" not in found, (settings, text, found)
    return in_order(found["rows"])


@pytest.mark.parametrize("seed", range(FIRST, FIRST + ROUNDS))
def test_every_plan_of_a_query_gives_the_same_rows(spark, checked_rules, monkeypatch, seed):
    for statement in tables(seed):
        spark.sql(statement)
    for text in map(query, range(1000 * seed, 1000 * seed + 25)):
        expected = rows_with(spark, {}, text)
        for settings in WAYS:
            assert rows_with(spark, settings, text) == expected, (settings, text)
        with monkeypatch.context() as patch:  # as if the tables were large
            patch.setattr(exchanges, "_TINY_ROWS", 0)
            patch.setattr(exchanges, "SMALL_BYTES", 0)
            patch.setattr(joins, "_FEW", 0)
            patch.setattr(joins, "_FEW_ROWS", 0)
            assert rows_with(spark, {}, text) == expected, text
