"""Times in their usual spellings."""

import pandas as pd
import pytest

from raterlens import read
from raterlens.errors import QuestionError

MOMENT = pd.Timestamp("2026-06-30 14:05")


def read_times(times, day_first=None, **more):
    rows = {"essay": range(len(times)), "rater": "A", "score": 1, "time": times}
    return read(pd.DataFrame(rows | more), day_first=day_first)


@pytest.mark.parametrize(
    "time",
    [
        "2026-06-30 14:05",
        "2026-06-30T14:05:00Z",
        "2026-06-30T16:05:00+02:00",
        "2026/06/30 3:05:00 PM GMT+1",
        "30/06/2026 14:05",
        "30.6.26, 14:05",
        "6/30/2026 2:05 PM",
        "30 Jun 2026 14:05",
        "Tue, 30 Jun 2026 14:05:00 GMT",
        "Tue Jun 30 2026 16:05:00 GMT+0200 (Central European Summer Time)",
        "Tuesday 30/06/2026 14:05",
        "2026/06/30 10:05:00 AM EDT",
        "2026-06-30 14:05:00 UTC",
        "2026-06-30T16:05+02:00[Europe/Paris]",
        "14:05 30/06/2026",
        "30-Jun-26 14:05",
        "June 30, 2026 2:05 pm",
        MOMENT.timestamp(),
        MOMENT.value // 10**6,
        46203 + 845 / 1440,
        pd.Timestamp("2026-06-30 10:05", tz="America/New_York"),
    ],
)
def test_spellings(time):
    ratings = read_times([time])
    assert (ratings.time[0], ratings.notes) == (MOMENT, ())


def test_one_date_settles_the_order_of_day_and_month_for_all():
    assert read_times(["01/02/2026", "13/02/2026"]).time[0] == pd.Timestamp("2026-02-01")
    assert read_times(["01/02/2026", "02/13/2026"]).time[0] == pd.Timestamp("2026-01-02")


def test_day_and_month_are_never_guessed():
    dates = ["01/02/2026", "03/02/2026"]
    for unclear in (dates, ["13/02/2026", "02/13/2026"]):
        with pytest.raises(QuestionError, match="day and month") as asked:
            read_times(unclear)
        assert asked.value.setting == "day_first"
    assert read_times(dates, day_first=True).time[1] == pd.Timestamp("2026-02-03")
    assert read_times(dates, day_first=False).time[1] == pd.Timestamp("2026-03-02")


@pytest.mark.parametrize("time", ["30/06/2026", "2026-06-30 14:05 IST"])
def test_a_time_against_the_stated_order_or_in_an_unknown_zone_is_not_bent(time):
    assert pd.isna(read_times(["01/02/2026", time], day_first=False).time[1])


@pytest.mark.parametrize("time", ["soon", "14:05", "45", "31/31/2026", "2026-02-30", "June 30"])
def test_an_unreadable_time_costs_no_rating(time):
    ratings = read_times([str(MOMENT), time])
    assert pd.isna(ratings.time).tolist() == [False, True]
    assert time in ratings.notes[0]


def test_dates_that_a_spreadsheet_swapped_are_not_trusted():
    ratings = read_times([pd.Timestamp("2026-11-06"), pd.Timestamp("2026-12-06"), "13/06/2026"])
    assert pd.isna(ratings.time).tolist() == [True, True, False]


def test_date_and_clock_in_two_columns():
    ratings = read_times(["14:05"], Date="30/06/2026")
    assert ratings.time[0] == MOMENT
    assert ratings.columns["role"].tolist()[-2:] == ["time", "time"]
