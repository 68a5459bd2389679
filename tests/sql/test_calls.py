"""The DataFrame API against Spark's recorded answers."""

import pytest

from tests.sql.answers import recorded
from tests.sql.calls import outcomes


def test_calls_give_sparks_answers(spark):
    pairs = zip(outcomes(spark, "lineal.sql"), recorded("calls"), strict=True)
    if wrong := [f"lineal: {ours}\nSpark:  {theirs}" for ours, theirs in pairs if ours != theirs]:
        pytest.fail("\n\n".join(wrong), pytrace=False)
