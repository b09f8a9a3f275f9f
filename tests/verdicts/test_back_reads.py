"""Whose papers a leader should check next."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import raterlens
from days import HABITS, Day, analyze, named, shifted


@pytest.mark.parametrize(("kind", "words"), [("severe", "look low"), ("central", "vary little")])
def test_unchecked_reads_steer_the_list_and_the_checks_then_flag(kind, words):
    day = Day(HABITS[kind])
    table = day.first_reads()
    papers = analyze(table).to_back_read(20)
    assert papers["rater"].value_counts().index[0] == papers.at[0, "rater"] == "R00"
    assert words in papers.at[0, "reason"]
    for _ in range(8):
        asked = analyze(table).to_back_read(25)["response"].astype(int).to_numpy()
        table = pd.concat([table, day.read_by("Leader", asked, read_type="backread")])
    assert named(analyze(table)) == {("R00", kind)}
    assert not table[table["rater"] == "Leader"]["response"].duplicated().any()


def test_checks_clear_the_reader_of_a_weak_batch():
    day = Day()
    day.quality[: day.papers] -= 1.0 * (day.first == 0)
    table = day.first_reads()
    assert analyze(table).to_back_read(1).at[0, "rater"] == "R00"
    for _ in range(8):
        asked = analyze(table).to_back_read(25)["response"].astype(int).to_numpy()
        table = pd.concat([table, day.read_by("Leader", asked, read_type="backread")])
    assert named(analyze(table)) == set()


def test_a_raters_latest_papers_are_asked_for_whatever_their_scores():
    table = Day(shifted(-1)).first_reads()
    asked = analyze(table).to_back_read(30).query("rater == 'R00'")["response"].astype(int)
    latest = table.query("rater == 'R00'").nlargest(len(asked), "time")
    assert asked.tolist() == latest["response"].tolist()


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(0, 150), st.floats(0, 1))
def test_a_list_holds_each_open_paper_once_and_a_longer_one_begins_alike(seed, count, twice):
    day = Day(raters=4, papers=100, seed=seed)
    done = day.read_by("Leader", day.sample(0.2), read_type="backread")
    table = pd.concat([day.first_reads(), day.second_reads(day.sample(twice)), day.keyed(5), done])
    result = analyze(table)
    papers, longer = result.to_back_read(count), result.to_back_read(1000)
    assert sorted(longer["response"].astype(int)) == sorted({*range(100)} - {*done["response"]})
    pd.testing.assert_frame_equal(papers, longer.head(count))
    reads = set(zip(table["response"].astype(str), table["rater"], strict=True))
    assert set(zip(longer["response"], longer["rater"], strict=True)) <= reads


@pytest.mark.parametrize("count", [-1, 2.5, "ten"])
def test_a_count_that_is_none_is_refused(count):
    with pytest.raises(raterlens.InputError, match="whole number"):
        analyze(Day(papers=50).first_reads()).to_back_read(count)
