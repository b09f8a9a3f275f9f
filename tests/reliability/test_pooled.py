from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import FactorAnalysis

import raterlens
from raterlens.simulate import Design, Fault, simulate

THIN = Design(responses=12_000, raters=80, variety=2)


def analyze(ratings):
    return raterlens.analyze(raterlens.read(ratings))


def with_truth(design, seed=1):
    pool = simulate(design, seed)
    return analyze(pool.ratings).raters, pool.raters


def test_on_a_full_matrix_it_is_the_communality_of_factor_analysis_and_daf():
    ratings = simulate(Design(responses=2000, raters=8, reads=None, variety=2), 1).ratings
    table = ratings.pivot(index="response", columns="rater", values="score")
    fit = FactorAnalysis(1, svd_method="lapack", tol=1e-8).fit(table)
    raters = analyze(ratings).raters
    communality = fit.components_[0] ** 2 / (fit.components_[0] ** 2 + fit.noise_variance_)
    assert raters["reliability"].to_numpy() == pytest.approx(communality, abs=0.005)
    assert raters["error_of_measurement"].to_numpy() == pytest.approx(
        fit.noise_variance_**0.5, abs=0.01
    )
    assert raters["reliability"].to_numpy() == pytest.approx(raters["daf"].to_numpy(), abs=0.01)


def test_with_two_reads_it_beats_guessing_and_its_intervals_cover():
    raters, truth = with_truth(THIN)
    assert (raters["reliability"] - truth["reliability"]).std() < 0.7 * truth["reliability"].std()
    covered = truth["reliability"].between(raters["reliability_low"], raters["reliability_high"])
    assert covered.mean() >= 0.88


@pytest.mark.parametrize("criteria", [(), ("A", "B", "C")])
def test_typical_error_is_the_rms_distance_of_one_score_from_the_truth(criteria):
    faults = (Fault("severe", 1, 1.0), Fault("erratic", 2), Fault("central", 3))
    raters, truth = with_truth(Design(6000, 12, criteria=criteria, faults=faults))
    assert raters["typical_error"].to_numpy() == pytest.approx(truth["typical_error"], abs=0.08)
    assert set(raters["rank"].nlargest(2).index) == {"R01", "R02"}
    assert truth["typical_error"].rank().between(raters["rank_low"], raters["rank_high"]).all()


def test_equal_raters_ranks_overlap():
    raters, _ = with_truth(Design(1000, 10, variety=0))
    assert sorted(raters["rank"]) == list(range(1, 11))
    assert (raters["rank_high"] - raters["rank_low"]).median() >= 8


def test_a_narrow_batch_does_not_lower_reliability():
    ratings = simulate(Design(12_000, 10, variety=0), 1)
    quality = ratings.responses["true_score"]
    middling = quality.index[(quality - quality.mean()).abs() < 0.6 * quality.std()]
    table = ratings.ratings
    theirs = table["response"].isin(table.loc[table["rater"] == "R01", "response"])
    raters = analyze(table[~theirs | table["response"].isin(middling)]).raters
    assert raters.at["R01", "mic"] < 0.4
    assert raters.at["R01", "reliability"] == pytest.approx(raters["reliability"].median(), abs=0.1)


def test_two_raters_get_a_reason_and_no_number():
    result = analyze(simulate(Design(500, 2), 1).ratings)
    assert result.raters[["reliability", "error_of_measurement", "rank"]].isna().all(axis=None)
    assert "two raters" in result.reasons["reliability"]


@pytest.mark.parametrize("strays", [0, 2])
def test_first_readers_who_meet_only_second_readers_get_no_reliability(strays):
    ratings = simulate(Design(4000, 8), 1).ratings
    firsts = ratings["rater"].isin(["R01", "R02", "R03", "R04"]).groupby(ratings["response"]).sum()
    keep = [*firsts.index[firsts == 1], *firsts.index[firsts == 2][:strays]]
    result = analyze(ratings[ratings["response"].isin(keep)])
    assert result.raters["reliability"].isna().all()
    assert any("equally precise" in note for note in result.notes)


def test_schools_are_each_judged_by_their_own_quality():
    raters, truth = with_truth(Design(500, 12, reads=None, faults=(Fault("school", (1, 2, 3, 4)),)))
    assert raters["reliability"].to_numpy() == pytest.approx(truth["reliability"], abs=0.06)


def test_retest_is_the_correlation_between_readings():
    ratings = simulate(replace(THIN, responses=1500, raters=4, reread=0.5), 1).ratings
    readings = ratings[ratings["rater"] == "R02"].pivot(
        index="response", columns="reading", values="score"
    )
    row = analyze(ratings).raters.loc["R02"]
    assert row["retest_responses"] == len(readings.dropna())
    assert row["retest"] == pytest.approx(readings.corr().iat[0, 1], abs=0.005)


def test_raters_who_never_differ_are_reliable_and_nothing_overflows():
    scores = np.tile(np.arange(1, 7), 20).repeat(3)
    table = pd.DataFrame(
        {"response": np.arange(360) // 3, "rater": [*"ABC"] * 120, "score": scores}
    )
    assert (analyze(table).raters["reliability"] > 0.99).all()
