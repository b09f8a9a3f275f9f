"""Flags, ranks and the consensus on labels, in pools whose truth is known."""

import numpy as np
import pandas as pd
import pytest

import raterlens
from raterlens.simulate import DEMOS

ROLES = {name: name for name in ("response", "rater", "score")}


def pool(seed, care=(0.8,) * 8, reads=3, is_hard=False, responses=1200):
    """With `is_hard`, rater 0 reads all of a batch on which everyone mostly guesses."""
    rng = np.random.default_rng(seed)
    hard = (np.arange(responses) < responses / 4) & is_hard
    draws = rng.random((responses, len(care))) - np.outer(hard, np.arange(len(care)) == 0)
    who, item = np.argsort(draws)[:, :reads].ravel(), np.arange(responses).repeat(reads)
    truth = rng.choice(4, responses, p=[0.55, 0.25, 0.12, 0.08])[item]
    knows = rng.random(len(who)) < np.where(hard[item], 0.25, np.array(care)[who])
    given = np.where(knows, truth, rng.integers(4, size=len(who)))
    return pd.DataFrame({"response": item, "rater": who, "score": given, "truth": truth})


def analyze(table):
    source = table.drop(columns="truth")
    return raterlens.analyze(raterlens.read(source, ordered=False, columns=ROLES))


def test_the_demo_shows_what_was_planted():
    result = raterlens.analyze(raterlens.read(DEMOS["labels"].ratings(), ordered=False))
    assert result.flags[["rater", "kind"]].to_numpy().tolist() == [
        ["R03", "inaccurate"],
        ["R08", "confuses"],
    ]
    assert result.raters["rank"].idxmax() == "R03"
    assert (result.raters["status"] == "fine").sum() == 10
    papers = result.rater("R08").to_discuss
    assert set(papers["expected_label"] + " " + papers["given_label"]) == {"returns delivery"}


@pytest.mark.parametrize("reads", [2, 3])
@pytest.mark.parametrize("is_hard", [False, True])
def test_a_sound_pool_is_not_flagged_even_with_a_hard_batch(reads, is_hard):
    alarms = [len(analyze(pool(seed, reads=reads, is_hard=is_hard)).flags) for seed in range(10)]
    assert np.count_nonzero(alarms) <= 1


def test_splits_that_may_be_the_works_doing_leave_a_note_and_no_all_clear():
    result = analyze(pool(0, reads=2, is_hard=True))
    assert result.raters.loc["0", "status"] == "too few to tell"
    assert any("Hard work would look the same" in note for note in result.notes)


@pytest.mark.parametrize("reads", [2, 3])
def test_a_careless_rater_alone_is_flagged(reads):
    result = analyze(pool(1, (0.25, *[0.85] * 7), reads))
    assert result.flags["rater"].tolist() == ["0"]


def test_two_raters_alone_are_not_judged():
    assert set(analyze(pool(0, (0.3, 0.9), 2)).raters["status"]) == {"not judged"}


def test_back_reads_check_lone_reads():
    table = pool(2, (0.3, *[0.9] * 5), reads=1).assign(read_type="first")
    checked = table.iloc[::3].assign(rater=9, score=table["truth"], read_type="backread")
    result = analyze(pd.concat([table, checked]))
    assert result.flags["rater"].tolist() == ["0"]
    assert result.raters.loc["9", "status"] == "not judged"


def test_the_consensus_beats_a_majority_and_is_as_certain_as_it_says():
    table = pool(3, (0.2, 0.3, 0.4, 0.6, 0.9, 0.95), responses=4000)
    found = analyze(table).consensus.astype({"response": int}).set_index("response").sort_index()
    truth = table.groupby("response")["truth"].first()
    is_right = found["label"] == truth.astype("str")
    counts = pd.crosstab(table["response"], table["score"])
    assert is_right.mean() > (counts.idxmax(axis=1) == truth).mean() + 0.03
    for _, band in found.groupby(pd.cut(found["certainty"], [0, 0.7, 0.9, 1])):
        assert is_right[band.index].mean() == pytest.approx(band["certainty"].mean(), abs=0.05)


def checked_by(check, table):
    """Each third lone read is checked against the truth: by its key, a leader or an engine."""
    is_checked, engines = table["response"] % 3 == 0, []
    if check == "key":
        table = table.assign(true_score=table["truth"].where(is_checked).astype("Int64"))
    else:
        kind, engines = ("backread", []) if check == "leader" else ("first", ["9"])
        checks = table[is_checked].assign(rater=9, score=table["truth"], read_type=kind)
        table = pd.concat([table.assign(read_type="first"), checks])
    roles = {name: name for name in table.columns.drop("truth")}
    source = table.drop(columns="truth")
    return raterlens.analyze(raterlens.read(source, ordered=False, columns=roles, engines=engines))


@pytest.mark.parametrize("check", ["key", "leader", "engine"])
def test_a_hard_batch_of_lone_reads_leaves_a_note_and_a_careless_reader_a_flag(check):
    for seed in range(3):
        result = checked_by(check, pool(seed, reads=1, is_hard=True, responses=2400))
        assert result.flags.empty
        assert result.raters.loc["0", "status"] == "too few to tell"
        assert any("Hard work would look the same" in note for note in result.notes)
        careless = checked_by(check, pool(seed, (0.25, *[0.85] * 7), reads=1, responses=2400))
        assert set(careless.flags["rater"]) == {"0"}


def test_common_keys_clear_a_rater_whose_hard_batch_is_scattered():
    lone = pool(0, reads=1, is_hard=True, responses=2400)
    common = pool(1, reads=8, responses=40).assign(response=lambda own: 3 * own["response"] + 2400)
    lone["response"] = np.random.default_rng(0).permutation(2400)
    assert checked_by("key", pd.concat([lone, common])).flags.empty


def test_carelessness_shows_where_all_work_is_dealt_in_batches():
    table = pool(0, (0.25, *[0.85] * 7), reads=1, responses=2400).sort_values("rater")
    batch, place = np.divmod(np.arange(2400), 30)
    table["response"] = 30 * np.random.default_rng(0).permutation(80)[batch] + place
    assert set(checked_by("key", table).flags["rater"]) == {"0"}


def test_positions_are_not_judged():
    frame = pool(0)[list(ROLES)]
    result = raterlens.analyze(raterlens.read(frame, columns=ROLES, ordered=False, positions=True))
    assert result.raters["status"].tolist() == ["not judged"] * 8
