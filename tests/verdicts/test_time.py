"""Drift, pace, periods and trends."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import raterlens
from raterlens.simulate import Design, Fault, simulate

DAY = Design(responses=2400, raters=12, pace=45)


def analyze(ratings):
    return raterlens.analyze(raterlens.read(ratings))


def pool(*faults, design=DAY, seed=1):
    return simulate(replace(design, faults=faults), seed).ratings


def kinds(result):
    return result.flags[["rater", "kind"]].to_numpy().tolist()


@pytest.mark.parametrize("during", [(0.6, 1.0), (0.3, 0.6), (0.0, 0.35)])
def test_drift_says_when_how_much_and_whether_it_has_ended(during):
    ratings = pool(Fault("drift", 3, 0.9, during=during))
    result = analyze(ratings)
    assert kinds(result) == [["R03", "drift"]]
    flag, times = result.flags.iloc[0], ratings.loc[ratings["rater"] == "R03", "time"]
    assert (times < flag["began"]).mean() == pytest.approx(during[0], abs=0.06)
    assert flag["size"] == pytest.approx(-0.95, abs=0.25)
    if during[1] == 1:
        assert pd.isna(flag["ended"])
        assert flag["message"].startswith("Since about")
    else:
        assert (times < flag["ended"]).mean() == pytest.approx(during[1], abs=0.06)
        assert "come back" in flag["message"]
    assert result.raters.at["R03", "status"] == ("flagged" if during[1] == 1 else "fine")


def test_in_a_small_pool_the_drifters_partners_stay_unflagged():
    ratings = pool(Fault("drift", 1, 1.3), design=replace(DAY, raters=3, variety=0))
    assert kinds(analyze(ratings)) == [["R01", "drift"]]


def test_a_change_against_one_partner_only_is_blamed_on_neither():
    trio = pool(design=replace(DAY, responses=300, raters=3))
    couple = pool(Fault("drift", 1, 1.2), design=replace(DAY, raters=2), seed=2)
    later = couple.assign(
        response="L" + couple["response"], time=couple["time"] + pd.Timedelta("9D")
    )
    assert "drift" not in set(analyze(pd.concat([trio, later])).flags["kind"])


def test_a_hard_afternoon_is_nobodys_drift():
    ratings = pool()
    late = ratings["response"].rank(pct=True) > 0.6
    assert kinds(analyze(ratings.assign(score=(ratings["score"] - late).clip(1)))) == []


def test_ratings_stamped_all_at_once_have_no_drift_and_no_pace():
    result = analyze(pool(Fault("drift", 3, 0.9)).assign(time=pd.Timestamp("2026-06-01")))
    assert "drift" not in set(result.flags["kind"])
    assert result.raters["pace"].isna().all()
    assert "pace" in result.reasons


def test_pace_is_the_median_gap_between_reads_without_breaks():
    seconds = np.repeat([0, 60, 150, 250, 9000], 2)
    table = pd.DataFrame(
        {
            "response": np.arange(10) // 2,
            "rater": "A",
            "criterion": ["Ideas", "Style"] * 5,
            "score": [1, 2, 3, 4, 2, 3, 1, 4, 2, 2],
            "time": pd.Timestamp("2026-06-01 09:00")
            + pd.to_timedelta(seconds + np.arange(10) % 2, "s"),
        }
    )
    assert analyze(table).raters.at["A", "pace"] == 90


def test_hasty_reading_is_a_flag_and_merely_quick_reading_a_note():
    assert kinds(analyze(pool(Fault("hasty", 3)))) == [["R03", "hasty"]]
    quick = analyze(pool(Fault("hasty", 3), design=replace(DAY, pace=400)))
    assert kinds(quick) == []
    assert any(note.startswith("R03 typically takes") for note in quick.notes)


def test_a_period_keeps_exactly_its_ratings():
    ratings = pool()
    since, until = ratings["time"].quantile([0.2, 0.5])
    chosen = raterlens.read(ratings).select(since=since, until=str(until))
    assert len(chosen) == ratings["time"].between(since, until).sum()


@pytest.mark.parametrize(
    ("design", "since", "cause"),
    [
        (DAY, "soon", "not a time"),
        (DAY, "2099-01-01", "No rating"),
        (Design(50), "2026-01-01", "no times"),
    ],
)
def test_a_period_that_cannot_be_had_is_refused(design, since, cause):
    with pytest.raises(raterlens.InputError, match=cause):
        raterlens.read(pool(design=design)).select(since=since)


def test_a_trend_is_the_raters_figures_period_by_period():
    ratings = pool(Fault("drift", 3, 0.9))
    result = analyze(ratings)
    trend = result.trend("R03")
    both = ratings.merge(ratings, on="response").query("rater_x == 'R03' and rater_y != 'R03'")
    period = trend.index[trend.index.searchsorted(both["time_x"], "right") - 1]
    gaps = (both["score_x"] - both["score_y"]).groupby(period.to_numpy())
    assert trend["gap"].to_numpy() == pytest.approx(gaps.mean().to_numpy())
    assert trend["reads"].tolist() == gaps.size().tolist()
    assert result.trend()["reads"].sum() == len(ratings)
    assert analyze(pool(design=Design(50))).trend().empty


def test_a_filter_makes_nobody_slower_so_one_who_keeps_to_a_task_is_not_hasty():
    rows = [
        (f"{rater}{turn}", rater, "A" if rater == "R1" else "ABCD"[turn % 4], turn % 6, 40 * turn)
        for rater in ("R1", "R2", "R3", "R4")
        for turn in range(200)
    ]
    frame = pd.DataFrame(rows, columns=["response", "rater", "task", "score", "time"])
    frame["time"] = pd.Timestamp("2026-06-01 09:00") + pd.to_timedelta(frame["time"], unit="s")
    result = raterlens.analyze(raterlens.read(frame).select(tasks=["A"]))
    assert list(result.raters["pace"]) == [40] * 4
    assert result.flags.empty
