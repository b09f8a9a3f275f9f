"""Each fault is caught, named as what it is, and blamed on nobody else."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import raterlens
from raterlens.simulate import DEMOS, Design, Fault, simulate

HOLISTIC = Design(responses=3000, raters=12)
ANALYTIC = replace(HOLISTIC, responses=1500, criteria=("Ideas", "Style", "Form", "Voice"))
PANEL = Design(responses=400, raters=12, reads=None)


def analyze(ratings, **options):
    return raterlens.analyze(raterlens.read(ratings), **options)


def run(design, *faults, seed=1, **options):
    return analyze(simulate(replace(design, faults=faults), seed).ratings, **options)


def named(result):
    return set(zip(result.flags["rater"], result.flags["kind"], strict=True))


@pytest.mark.parametrize("points", [4, 6])
@pytest.mark.parametrize(
    "fault",
    [
        Fault("machine", 3),
        Fault("severe", 3, size=0.7),
        Fault("lenient", 3, size=0.7),
        Fault("central", 3),
        Fault("erratic", 3, size=2.5),
    ],
    ids=lambda fault: fault.kind,
)
def test_a_fault_is_the_only_flag(fault, points):
    result = run(replace(HOLISTIC, points=points), fault)
    assert named(result) == {("R03", fault.kind)}
    assert result.raters["status"].value_counts().to_dict() == {"fine": 11, "flagged": 1}


@pytest.mark.parametrize("kind", ["halo", "central"])
def test_halo_and_central_are_told_apart(kind):
    assert named(run(ANALYTIC, Fault(kind, 3))) == {("R03", kind)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("fault", [Fault("precise", 3, size=0.2), Fault("weak_batch", 3, size=1.5)])
@pytest.mark.parametrize("design", [HOLISTIC, ANALYTIC])
def test_a_precise_rater_or_a_weak_batch_is_not_blamed(design, fault, seed):
    assert named(run(design, fault, seed=seed)) == set()


def test_size_is_the_gap_in_points_and_the_message_gives_it():
    pool = simulate(replace(HOLISTIC, faults=(Fault("severe", 3, size=0.8),)), 1)
    result = analyze(pool.ratings)
    flag = result.flags.iloc[0]
    truth = pool.raters["level"]
    assert flag["size"] == pytest.approx(truth["R03"] - truth.median(), abs=0.1)
    assert f"{-flag['size']:.1f} points lower" in flag["message"]
    assert f"({result.raters.at['R03', 'shared']} shared responses)" in flag["message"]


def test_copying_one_partner_of_many_flags_the_pair_and_shows_on_both():
    result = run(PANEL, Fault("machine", 3, partner=7))
    assert result.flags[["rater", "kind", "partner"]].to_numpy().tolist() == [
        ["R03", "machine", "R07"]
    ]
    assert len(result.rater("R07").flags) == 1
    assert result.raters.at["R07", "status"] == "flagged"


def test_raters_of_different_tasks_of_one_response_have_not_met_on_it():
    ratings = simulate(replace(HOLISTIC, responses=600, tasks=("A", "B")), 1).ratings
    both = ratings.merge(ratings, on=["response", "task"]).query("rater_x < rater_y")
    papers = both.groupby(["rater_x", "rater_y"]).size()
    assert (analyze(ratings).pairs["responses"].to_numpy() <= papers.to_numpy()).all()


@pytest.mark.parametrize(
    ("design", "fault", "kind", "scope"),
    [
        (ANALYTIC, Fault("severe", 3, 0.9, criterion="Form"), "criterion_bias", "Form"),
        (replace(HOLISTIC, tasks=("A", "B")), Fault("severe", 3, 0.9, task="B"), "task_bias", "B"),
    ],
)
def test_harsh_on_one_element_only_is_not_called_severe(design, fault, kind, scope):
    flags = run(design, fault).flags
    assert flags[["rater", "kind", "scope"]].to_numpy().tolist() == [["R03", kind, scope]]
    assert flags.at[0, "size"] < 0


@pytest.mark.parametrize("points", [3, 6])
@pytest.mark.parametrize("labelled", [True, False])
def test_an_adjudicator_is_not_blamed_for_disputed_papers(points, labelled):
    design = replace(HOLISTIC, points=points, error=0.8, third_reads="adjudicators")
    result = run(replace(design, responses=6000, read_types=labelled))
    assert named(result) == set()
    assert result.raters.loc[["R13", "R14"], "rank"].isna().all()
    assert any("adjudicat" in note for note in result.notes)


def test_an_adjudicator_is_recognised_when_criteria_need_not_match():
    design = replace(HOLISTIC, criteria=("A", "B"), error=0.8, third_reads="adjudicators")
    result = run(replace(design, read_types=False), ignore="criterion")
    assert set(result.raters.query("status == 'not judged'").index) == {"R13", "R14"}


def test_readers_of_a_task_that_is_always_read_thrice_are_not_adjudicators():
    usual = simulate(HOLISTIC, 1).ratings
    hard = simulate(Design(responses=200, raters=3, reads=None, error=1.0), 2).ratings
    hard = hard.assign(
        response="H" + hard["response"].astype(str), rater="H" + hard["rater"].astype(str)
    )
    assert not any("adjudicat" in note for note in analyze(pd.concat([usual, hard])).notes)


def test_trivial_differences_raise_no_flag_however_many_ratings():
    assert named(run(Design(responses=40_000, raters=6), Fault("severe", 3, size=0.1))) == set()


def test_little_evidence_is_not_fine():
    assert set(run(Design(responses=40, raters=8)).raters["status"]) == {"too few to tell"}


def test_of_two_raters_neither_is_blamed_for_their_difference():
    result = run(Design(responses=500, raters=2), Fault("severe", 1, size=1.0))
    assert named(result) == set()
    assert set(result.raters["status"]) == {"not judged"}


def test_positions_get_the_pools_figures_and_no_verdicts():
    ratings = raterlens.read(simulate(Design(600, 4, faults=(Fault("severe", 1, 1.0),)), 1).ratings)
    settings = raterlens.Settings(read=raterlens.Choices(positions=True))
    people, positions = map(raterlens.analyze, (ratings, replace(ratings, settings=settings)))
    assert named(people) == {("R01", "severe")}
    assert positions.flags.empty
    assert positions.summary["qwk"] == people.summary["qwk"]
    assert positions.raters[["rank", "reliability", "severity"]].isna().all(axis=None)
    assert set(positions.raters["status"]) == {"not judged"}
    assert "positions" in positions.reasons["rank"]


def test_a_school_is_a_cluster_and_its_members_are_not_erratic():
    result = run(PANEL, Fault("school", (1, 2, 3, 4)))
    assert result.summary["clusters"] == 2
    assert named(result) == set()


def test_a_rater_between_two_schools_stands_apart():
    rng = np.random.default_rng(1)
    common, first, second, third = rng.normal(size=(4, 500, 1))
    own = np.hstack([*[first] * 6, *[second] * 5, third])
    scores = pd.DataFrame(0.75 * common + 0.6 * own + 0.45 * rng.normal(size=own.shape))
    ratings = scores.stack().rename_axis(["response", "rater"]).reset_index(name="score")
    assert ("11", "apart") in named(analyze(ratings))
    assert set(analyze(ratings).flags["rater"]) == {"11"}


def test_re_reads_tell_judging_something_else_from_carelessness():
    design = replace(HOLISTIC, reread=0.3)
    assert named(run(design, Fault("school", 3, size=0.7))) == {("R03", "apart")}
    assert named(run(design, Fault("erratic", 3, size=2.5))) == {("R03", "erratic")}


def test_a_rater_on_a_longer_scale_is_not_noisier():
    short = simulate(replace(HOLISTIC, points=4), 1).ratings.assign(task="short")
    long = simulate(Design(responses=800, raters=3, points=20), 2).ratings.assign(task="long")
    assert named(analyze(pd.concat([short, long]))) == set()


def test_flags_do_not_depend_on_the_rasch_method():
    default, joint = (run(HOLISTIC, Fault("machine", 3), method=m) for m in ("pairwise", "jmle"))
    pd.testing.assert_frame_equal(default.flags, joint.flags)


def test_the_default_demo_shows_its_planted_faults_and_no_others():
    flags = analyze(next(iter(DEMOS.values())).ratings()).flags
    assert sorted(flags["kind"]) == ["central", "erratic", "halo", "machine", "severe"]


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(0, 10_000))
def test_turning_the_scale_over_swaps_severe_and_lenient(seed):
    design = Design(800, 6, faults=(Fault("severe", 1, 0.9), Fault("central", 2)))
    ratings = simulate(design, seed).ratings
    swap = {"severe": "lenient", "lenient": "severe"}
    mirrored = named(analyze(ratings.assign(score=7 - ratings["score"])))
    assert {(rater, swap.get(kind, kind)) for rater, kind in mirrored} == named(analyze(ratings))


def test_severe_raters_who_mostly_read_together_are_told_both_gaps():
    faults = (Fault("severe", (1, 2), 0.8),)
    ratings = simulate(Design(12_000, 7, variety=0, faults=faults), 1).ratings
    harsh = ratings["rater"].isin(["R01", "R02"]).groupby(ratings["response"]).transform("sum")
    keep = (harsh != 1) | (ratings["response"].factorize()[0] % 10 == 0)
    result = analyze(ratings[keep])
    assert named(result) == {("R01", "severe"), ("R02", "severe")}
    direct = -result.rater("R01").comparisons["gap"].mean()
    message = result.rater("R01").flags["message"].iloc[0]
    assert f"{direct:.1f} points lower than their own partners" in message


def test_a_partner_from_another_cluster_is_still_called_a_shared_response():
    result = analyze(DEMOS["operational"].ratings())
    assert result.summary["clusters"] == 2
    assert not result.flags["message"].str.contains("other tasks").any()
