from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lineal.errors import UnsupportedError
from lineal.types.patterns import date_pattern

INDIA = timezone(timedelta(hours=5, minutes=30))


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("yyyyMMdd", "20240203", datetime(2024, 2, 3)),
        ("d/M/yy", "3/2/99", datetime(2099, 2, 3)),
        ("yyyy-DDD", "2024-366", datetime(2024, 12, 31)),
        ("EEEE, MMMM d, yyyy", "Saturday, February 3, 2024", datetime(2024, 2, 3)),
        ("hh 'o''clock' a", "12 o'clock AM", datetime(1970, 1, 1)),
        (
            "dd/MMM/yyyy:HH:mm:ss Z",
            "03/Feb/2024:04:05:06 +0530",
            datetime(2024, 2, 3, 4, 5, 6, 0, INDIA),
        ),
        (
            "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
            "2024-02-03T04:05:06.700Z",
            datetime(2024, 2, 3, 4, 5, 6, 700_000, UTC),
        ),
    ],
)
def test_a_pattern_reads_and_writes(pattern, text, moment):
    assert date_pattern(pattern).parse(text) == moment
    assert date_pattern(pattern).format(moment) == text


@given(st.datetimes(), st.sampled_from(["HH", "kk", "a KK", "a h"]))
def test_any_moment_comes_back(moment, hour):
    pattern = date_pattern(f"yyyy MMM d {hour}:mm[:ss.SSSSSS]")
    assert pattern.parse(pattern.format(moment)) == moment


@pytest.mark.parametrize(
    ("pattern", "text"),
    [("dd/MM/yyyy", "1/2/2024"), ("d/M/y", "30/2/2024"), ("y-D", "2023-366"), ("h a", "13 PM")],
)
def test_text_that_is_no_such_date_is_refused(pattern, text):
    with pytest.raises(ValueError):
        date_pattern(pattern).parse(text)


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("YYYY-MM", "'YYYY'"), ("%Y-%m", "strftime"), ("yyyy[-MM", "brackets"), ("'at", "quote")],
)
def test_a_bad_pattern_is_explained(pattern, message):
    with pytest.raises((ValueError, UnsupportedError), match=message):
        date_pattern(pattern)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("yyyy-MM-DD", "2024-03-15"),
        ("yyyy-MM-dd HH:MM", "2024-03-15 10:05"),
        ("d MMM yyyy HH:MM", "15 Mar 2024 10:05"),
        ("HH:mm a", "03:05 PM"),
        ("yyyy-mm-dd", "2024-03-15"),
    ],
)
def test_a_slip_in_a_pattern_does_not_give_another_date(pattern, text):
    with pytest.raises(ValueError, match=r"contradict|a month is MM"):
        date_pattern(pattern).parse(text)
