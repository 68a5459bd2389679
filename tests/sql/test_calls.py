"""The DataFrame API against Spark's recorded answers."""

import json

import pytest

from tests.sql.calls import RECORDED, outcomes


def test_calls_give_sparks_answers(spark):
    expected = map(json.loads, RECORDED.read_text().splitlines())
    pairs = zip(outcomes(spark, "lineal.sql"), expected, strict=True)
    if wrong := [f"lineal: {ours}\nSpark:  {theirs}" for ours, theirs in pairs if ours != theirs]:
        pytest.fail("\n\n".join(wrong), pytrace=False)
