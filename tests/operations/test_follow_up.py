"""The log as plain input: states of flags, outcomes, papers to score again, and the close."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import raterlens
from raterlens import Entry, InputError, Settings, Standards, papers_of, standing, to_score_again
from raterlens.operations.later_work import _mean_and_reach
from raterlens.simulate import Design, Fault, simulate


def pool(*faults, seed=0, **more):
    design = Design(responses=1600, raters=8, pace=60, faults=faults, **more)
    return simulate(design, seed=seed).ratings


def analysed(frame):
    return raterlens.analyze(raterlens.read(frame))


def moment(frame, share, rater="R02"):
    return frame.loc[frame["rater"] == rater, "time"].quantile(share).floor("s").to_pydatetime()


def answer(frame, time, action="retrained", rater="R02"):
    """The entry that a leader makes on seeing the ratings up to then."""
    flags = analysed(frame[frame["time"] <= time]).follow_up().flags
    own = flags[(flags["rater"] == rater) | (flags["partner"] == rater)]
    assert len(own)
    return Entry(rater, action, time, tuple(own["concern"]), number=1)


@pytest.fixture(scope="module")
def severe():
    frame = pool(Fault("severe", 2, size=1))
    return frame, answer(frame, moment(frame, 0.5))


@pytest.fixture(scope="module")
def mended():
    frame = pool(Fault("drift", 2, size=1, during=(0.15, 0.5)))
    return frame, answer(frame, moment(frame, 0.5))


def states(frame, *log):
    return analysed(frame).follow_up(log).flags["state"].tolist()


def test_a_flag_is_new_then_in_hand_and_comes_back_on_new_evidence_alone(severe):
    frame, entry = severe
    then = frame[frame["time"] <= entry.time]
    assert states(then) == ["new"]
    assert states(then, entry) == ["in hand"]
    assert states(frame[frame["time"] <= moment(frame, 0.505)], entry) == ["in hand"]
    assert states(frame, entry) == ["continues"]
    again = replace(entry, time=moment(frame, 1) + timedelta(hours=1), number=2)
    assert states(frame, entry, again) == ["in hand"]


def test_a_colleague_s_later_reads_do_not_bring_back_a_paused_rater_s_flag(severe):
    frame, entry = severe
    paused = replace(entry, action="paused", time=moment(frame, 1) + timedelta(hours=1))
    assert states(frame, paused, Entry("R03", "spoke to", entry.time)) == ["in hand"]


def test_a_fault_that_cannot_be_ruled_out_is_at_best_not_seen_again(mended):
    frame, entry = mended
    actions = analysed(frame).follow_up([replace(entry, concerns=("halo",))]).actions
    assert actions["outcome"].item() == "not seen again"


def test_an_entry_answers_only_the_flags_that_it_names(severe):
    frame, entry = severe
    assert states(frame, replace(entry, concerns=("erratic",))) == ["new"]
    assert states(frame, replace(entry, rater="R03"), replace(entry, rater="Nobody")) == ["new"]


def test_a_mended_fault_is_cleared_by_the_later_reads(mended):
    frame, entry = mended
    found = analysed(frame).follow_up([entry])
    row = found.actions.loc["R02"]
    assert (row["outcome"], found.flags["state"].tolist()) == ("cleared", ["ended"])
    assert row["reads_since"] == ((frame["rater"] == "R02") & (frame["time"] > entry.time)).sum()
    assert row["level_before"] < row["level_low"] < row["level_since"] < row["level_high"]


def test_a_few_later_reads_settle_nothing(mended):
    frame, entry = mended
    row = analysed(frame[frame["time"] <= moment(frame, 0.51)]).follow_up([entry]).actions.iloc[0]
    assert row["outcome"] == "too early"
    assert row["reads_since"] > 0
    assert np.isnan(row["level_since"])


@pytest.mark.parametrize("seed", range(4))
def test_doing_nothing_to_a_severe_rater_is_never_said_to_work(seed):
    frame = pool(Fault("severe", 2), seed=seed)
    entry = Entry("R02", "spoke to", moment(frame, 0.7), ("severe",))
    assert analysed(frame).follow_up([entry]).actions["outcome"].item() != "cleared"


def test_a_relapse_is_not_in_hand():
    frame = pool(Fault("drift", 2, size=1, during=(0.6, 1)))
    assert states(frame, Entry("R02", "spoke to", moment(frame, 0.2), ("severe",))) == ["continues"]


def test_copying_continues_whichever_of_the_pair_was_seen():
    frame = pool(Fault("machine", 2, size=0.95, partner=3))
    for rater in ("R02", "R03"):
        assert states(frame, answer(frame, moment(frame, 0.5), rater=rater)) == ["continues"]


def test_an_entry_s_time_is_put_on_the_source_s_clock(severe):
    frame, entry = severe
    zone = timezone(timedelta(hours=-8))
    zoned = analysed(frame.assign(time=frame["time"].dt.tz_localize(zone)))
    in_utc = replace(entry, time=entry.time.replace(tzinfo=zone).astimezone(UTC))
    pd.testing.assert_frame_equal(
        zoned.follow_up([in_utc]).actions, analysed(frame).follow_up([entry]).actions
    )


def test_without_times_the_papers_scored_by_then_divide_the_work(severe):
    frame, timed = severe
    then = frame[frame["time"] <= timed.time].drop(columns="time")
    entry = replace(timed, papers=papers_of(raterlens.read(then), "R02"))
    assert states(then, entry) == ["in hand"]
    assert states(frame.drop(columns="time"), entry) == ["continues"]
    assert states(frame.drop(columns="time"), timed) == ["in hand"]


def test_the_interval_is_student_s_over_responses():
    gap = np.random.default_rng(0).normal(0.3, 1, 40)
    mean, reach = _mean_and_reach(np.zeros(40, dtype=int), np.arange(40) // 2, gap, 2)
    expected = stats.ttest_1samp(gap.reshape(20, 2).mean(1), 0).confidence_interval()
    assert (mean[0] - reach[0], mean[0] + reach[0]) == pytest.approx(expected)
    assert np.isnan(mean[1])


def test_corrections_replace_and_withdraw():
    first = Entry("A", "paused", datetime(2026, 6, 1), number=1)
    second = replace(first, action="spoke to", number=2, corrects=1)
    assert standing([first, second]) == [second]
    assert standing([first, second, replace(first, action="withdrawn", number=3, corrects=2)]) == []
    with pytest.raises(InputError, match="action must be one of"):
        replace(first, action="fired")


def test_every_paper_of_the_stretch_is_listed_checked_or_not():
    fault = Fault("drift", 2, size=1.5, during=(0.3, 0.6))
    frame = pool(fault, read_twice=0.4, validity=20, criteria=("a", "b"))
    result = analysed(frame)
    flag = result.flags.set_index("rater").loc["R02"]
    own = frame[(frame["rater"] == "R02") & frame["true_score"].isna()]
    inside = own[(own["time"] >= flag["began"]) & (own["time"] < flag["ended"])]
    papers = to_score_again(result.ratings, "R02", result.flags).set_index("response")
    assert papers["score"].to_dict() == inside.groupby("response")["score"].mean().to_dict()
    others = frame.groupby("response")["rater"].nunique() - 1
    assert papers["other_readers"].tolist() == others[papers.index].tolist()
    assert papers["other_readers"].is_monotonic_increasing
    assert len(papers) > flag["responses"]
    assert len(to_score_again(result.ratings, "R02")) == own["response"].nunique()
    with pytest.raises(InputError, match="no rater named"):
        to_score_again(result.ratings, "Nobody")


def test_the_close_gives_volume_standards_and_how_flags_ended(severe):
    frame, entry = severe
    settings = Settings(standards=Standards(exact=0.99, exact_or_adjacent=0.2))
    result = raterlens.analyze(raterlens.read(frame), settings=settings)
    table = result.at_close([entry, Entry("R05", "stopped", entry.time, ("halo",))])
    assert table["reads"].to_dict() == frame["rater"].value_counts().to_dict()
    assert (table[["standards_met", "standards_missed"]] == 1).all(axis=None)
    assert table["flags"][["R01", "R02", "R05"]].tolist() == [
        (),
        (("severe", "continues"),),
        (("halo", "no longer flagged"),),
    ]
    assert table["last_action"].dropna().to_dict() == {"R02": "retrained", "R05": "stopped"}
    assert result.at_close()["flags"]["R02"] == (("severe", "not answered"),)


def test_a_log_that_answers_no_flag_needs_no_second_analysis(severe, monkeypatch):
    frame, entry = severe
    monkeypatch.delattr("raterlens.operations.follow_up._afresh")
    found = analysed(frame).follow_up([replace(entry, concerns=())])
    assert found.actions["outcome"].tolist() == ["no flag"]
    assert set(found.flags["state"]) == {"new"}


@pytest.mark.parametrize(
    ("action", "concerns"), [("spoke to", ()), ("retrained", ("halo",)), ("resumed", ("severe",))]
)
def test_only_a_new_action_on_a_flag_puts_it_back_in_hand(severe, action, concerns):
    frame, entry = severe
    later = Entry("R02", action, moment(frame, 1) + timedelta(hours=1), concerns)
    flag = analysed(frame).follow_up([entry, later]).flags.iloc[0]
    assert flag[["state", "action", "acted"]].tolist() == ["continues", "retrained", entry.time]


def test_resuming_a_rater_who_has_not_scored_since_leaves_the_flag_in_hand(severe):
    frame, entry = severe
    log = [replace(entry, action="paused"), replace(entry, action="resumed", number=2)]
    flag = analysed(frame[frame["time"] <= entry.time]).follow_up(log).flags.iloc[0]
    assert flag[["state", "action"]].tolist() == ["in hand", "resumed"]


def test_one_who_gave_only_condition_codes_has_a_row_at_the_close():
    frame = simulate(Design(60, 4), 1).ratings
    codes = frame.head(2).assign(rater=["Ann", "Lee"], score="Blank", read_type=["", "backread"])
    table = analysed(pd.concat([frame, codes])).at_close(
        [Entry("Ann", "stopped", datetime(2026, 6, 1))]
    )
    rows = table.loc[["Ann", "Lee"], ["status", "reads", "flags"]]
    assert rows.to_numpy().tolist() == [["not judged", 0, ()]] * 2
    assert table["last_action"].dropna().to_dict() == {"Ann": "stopped"}
