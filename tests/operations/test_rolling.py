"""The rolling rule, against counting by hand and against every possible run of reads."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

import raterlens
from raterlens import RollingRule, Settings, Standards
from raterlens.operations.rolling import chance_of_stop
from raterlens.pseudonyms import pseudonymise


def keyed(is_out, papers=None):
    """A row of `is_out` for each rater, a column for each read."""
    rater, turn = np.indices(is_out.shape).reshape(2, -1)
    paper = turn % (papers or is_out.shape[1])
    return pd.DataFrame(
        {
            "rater": [f"R{n:03}" for n in rater],
            "response": [f"V{999 - n}" for n in paper],
            "true_score": 2 + paper % 4,
            "score": 2 + paper % 4 + is_out.ravel() * (1 - 2 * ((rater + turn) % 2)),
            "time": pd.Timestamp("2026-03-02 09:00") + pd.to_timedelta(5 * turn, unit="min"),
        }
    )


def analyzed(frame, **settings):
    return raterlens.analyze(raterlens.read(frame), settings=Settings(**settings))


def test_stops_match_a_count_by_hand():
    is_out = np.random.default_rng(0).random((12, 40)) < 0.2
    frame = keyed(is_out, papers=15).sample(frac=1, random_state=0)
    table = analyzed(frame, rolling=RollingRule(3, 10, 0)).rolling.raters
    for own, (_, row) in zip(is_out, table.iterrows(), strict=True):
        over = [own[max(end - 9, 0) : end + 1].sum() >= 3 for end in range(40)]
        assert row["out"] == own[-10:].sum()
        assert row["stops"] == (np.diff([0, *over]) == 1).sum()
        assert row["state"] == ("stop" if over[-1] else "stopped earlier" if any(over) else "clear")


def test_the_chance_is_that_of_all_possible_runs():
    runs = np.array(list(product([0, 1], repeat=12)))
    stopped = np.lib.stride_tricks.sliding_window_view(runs, 5, axis=1).sum(2).max(1) >= 3
    exact = (0.25 ** runs.sum(1) * 0.75 ** (12 - runs.sum(1)))[stopped].sum()
    found = chance_of_stop(RollingRule(3, 5), np.full(10_000, 0.25), np.array([2, 12]))
    assert found.tolist() == pytest.approx([0, exact], abs=0.015)


def test_the_chance_foretells_how_many_of_a_sound_pool_are_stopped():
    rng = np.random.default_rng(1)
    is_out = rng.random((300, 50)) < rng.beta(3, 27, (300, 1))
    found = analyzed(keyed(is_out), rolling=RollingRule(3, 10, 0)).rolling
    assert found.sound_chance == pytest.approx((found.raters["stops"] > 0).mean(), abs=0.06)


def test_without_times_there_is_no_last_ten():
    frame = keyed(np.eye(4, 12, dtype=bool)).drop(columns="time")
    assert analyzed(frame, rolling=RollingRule()).rolling is None


def test_a_validity_paper_counts_each_time_unless_misses_keep_to_the_same_papers():
    is_out = np.zeros((3, 88), dtype=bool)
    is_out[1] = np.arange(88) % 11 < 4
    is_out[2, :4] = True
    table = analyzed(keyed(is_out, 11), standards=Standards(validity_exact=0.8)).standards
    assert table["verdict"].tolist() == ["meets", "too few to tell", "meets"]
    assert table["reached"].tolist() == [True, False, True]
    assert table["low"][0] == pytest.approx(88 / (88 + 1.96**2))


def test_with_dates_alone_no_order_of_names_stops_a_rater():
    for misses in ([0, 1, 2], [0, 11, 19], [17, 18, 19]):
        is_out = np.isin(np.arange(20), misses)[None].repeat(2, 0)
        frame = keyed(is_out).assign(time=pd.Timestamp("2026-03-02"))
        assert set(analyzed(frame, rolling=RollingRule(3, 10, 0)).rolling.raters["stops"]) == {0}
        assert set(analyzed(frame, rolling=RollingRule(3, 20, 0)).rolling.raters["stops"]) == {1}


def test_a_period_does_not_restart_the_count():
    ratings = raterlens.read(keyed((np.arange(20) >= 10)[None].repeat(2, 0)))
    settings = Settings(rolling=RollingRule(3, 10, 0))
    for period, state in (
        ({"since": "2026-03-02 10:30"}, "stop"),
        ({"until": "2026-03-02 09:55"}, "clear"),
    ):
        table = raterlens.analyze(ratings.select(**period), settings=settings).rolling.raters
        assert set(table["state"]) == {state}


def test_codes_on_validity_papers_are_named_in_a_note():
    frame = keyed(np.zeros((2, 12), dtype=bool)).astype({"score": str})
    frame.loc[:2, "score"] = "off topic"
    assert any(note.endswith("given by R000 (3).") for note in analyzed(frame).notes)


def counts(ratings):
    found = raterlens.analyze(ratings, settings=Settings(rolling=RollingRule(3, 10, 0))).rolling
    return found.raters[["state", "reads", "misses"]].to_numpy().tolist()


@pytest.mark.parametrize("papers", [12, 4], ids=["once", "coming round"])
@pytest.mark.parametrize("turns", [[2, 3, 4], [9, 10, 11]])
def test_a_code_on_a_validity_paper_is_a_miss(papers, turns):
    frame = keyed(np.zeros((2, 12), dtype=bool), papers).astype({"score": str})
    frame.loc[12:, "time"] -= pd.Timedelta(hours=1)
    frame.loc[turns, "score"] = "off topic"
    expected, key = [["stop", 12, 3], ["clear", 12, 0]], frame[["response", "true_score"]]
    ratings = raterlens.read(frame)
    assert counts(ratings) == expected
    assert counts(raterlens.read(frame.drop(columns="true_score"), key=key[:papers])) == expected
    assert sorted(counts(pseudonymise(ratings).ratings)) == sorted(expected)
    assert counts(ratings.select(until="2026-03-02 09:05")) == [["clear", 2, 0], ["clear", 12, 0]]


def test_codes_make_one_miss_of_a_read_however_many_criteria_they_cover():
    frame = keyed(np.zeros((2, 12), dtype=bool)).astype({"score": str})
    ideas, style = frame.assign(criterion="Ideas"), frame.assign(criterion="Style").drop(11)
    ideas.loc[9:11, "score"] = style.loc[10, "score"] = "off topic"
    ideas.loc[11, ["criterion", "true_score"]] = None
    assert counts(raterlens.read(pd.concat([ideas, style]))) == [["stop", 12, 3], ["clear", 12, 0]]


def test_a_code_that_a_score_promptly_put_right_is_no_miss():
    frame = keyed(np.zeros((2, 12), dtype=bool))
    slips = frame[:3].assign(score="off topic", time=frame["time"] - pd.Timedelta(minutes=1))
    assert counts(raterlens.read(pd.concat([slips, frame]))) == [["clear", 12, 0]] * 2


def test_one_who_gave_only_codes_is_stopped():
    frame = keyed(np.zeros((2, 12), dtype=bool))
    codes = frame[:3].assign(rater="Ann", score="off topic")
    assert counts(raterlens.read(pd.concat([codes, frame])))[0] == ["stop", 3, 3]
