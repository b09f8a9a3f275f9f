"""Schools of raters are found where they were planted, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from frames import analyze, apart, from_matrix
from raterlens.simulate import Design, Fault, simulate


def schools(sizes, between, responses=300, reads=None, seed=0):
    """Ratings, each rater's school, and each rater's reliability."""
    rng, school = np.random.default_rng(seed), np.repeat(range(len(sizes)), sizes)
    quality = np.sqrt(between) * rng.normal(size=(responses, 1))
    quality = quality + np.sqrt(1 - between) * rng.normal(size=(responses, len(sizes)))
    reliability = rng.uniform(0.6, 0.9, len(school))
    errors = rng.normal(size=(responses, len(school))) * np.sqrt(1 / reliability - 1)
    scores = (quality[:, school] + errors).round(3)
    if reads:
        scores[rng.random(scores.shape).argsort(1) >= reads] = np.nan
    return from_matrix(scores), school, reliability


@pytest.mark.parametrize(
    ("sizes", "design"),
    [
        ((6, 6), {}),
        ((9, 3), {}),
        ((5, 4, 4), {}),
        ((4, 4, 4, 4), {}),
        ((7, 5), {"reads": 2, "responses": 5000}),
        ((5, 5, 5), {"reads": 3, "responses": 3000}),
    ],
)
def test_planted_schools_are_found(sizes, design):
    frame, school, reliability = schools(sizes, 0.6, **design)
    result = analyze(frame)
    structure, raters = result.structure, result.raters
    assert adjusted_rand_score(school, raters["cluster"]) == 1
    assert raters["cluster"].value_counts().sort_index().is_monotonic_decreasing
    assert structure.between == pytest.approx(0.6, abs=0.12)
    assert structure.p_value < 0.001
    assert np.abs(raters["daf_in_cluster"] - reliability).mean() < 0.08
    in_tree_order = raters["cluster"][structure.disattenuated.index]
    assert np.count_nonzero(np.diff(in_tree_order)) == len(sizes) - 1
    assert (structure.scree["eigenvalue"] > structure.scree["chance"])[1 : len(sizes)].all()


@pytest.mark.parametrize(
    ("raters", "responses", "reads"), [(10, 80, None), (30, 12, None), (10, 1200, 2), (30, 5000, 2)]
)
def test_one_school_is_left_whole_and_seldom_rejected(raters, responses, reads):
    results = [analyze(schools((raters,), 1, responses, reads, seed)[0]) for seed in range(12)]
    assert {result.summary["clusters"] for result in results} == {1}
    assert sum(result.structure.p_value < 0.05 for result in results) <= 3
    assert 0.7 < np.mean([r.structure.chi_square / r.structure.df for r in results]) < 1.3


def test_a_split_too_small_to_matter_is_detected_but_not_made():
    result = analyze(schools((6, 6), 0.95, responses=2000)[0])
    assert result.structure.p_value < 0.001
    assert result.summary["clusters"] == 1
    assert result.structure.departures["largest"] < 0.08


def test_a_copying_pair_is_not_a_school():
    design = Design(responses=300, raters=10, reads=None, faults=(Fault("machine", 1, 0.9, 2),))
    assert analyze(simulate(design).ratings).summary["clusters"] == 1


def test_groups_that_never_met_are_not_schools():
    first, second = (schools((5,), 1, seed=seed)[0] for seed in (0, 1))
    result = analyze(pd.concat([first, apart(second, "x")]))
    assert result.summary["clusters"] == 1
    assert np.isnan(result.structure.correlations.at["R0000", "xR0000"])


def test_on_a_full_matrix_the_scree_is_its_eigenvalues():
    frame = schools((4, 4), 0.7)[0]
    r = frame.pivot(index="response", columns="rater", values="score").corr()
    assert np.allclose(analyze(frame).structure.scree["eigenvalue"], np.linalg.eigvalsh(r)[::-1])


def test_three_raters_leave_nothing_to_test():
    structure = analyze(schools((3,), 1)[0]).structure
    assert structure.df == 0
    assert np.isnan(structure.p_value)
    assert structure.departures["largest"] == pytest.approx(0, abs=1e-9)
