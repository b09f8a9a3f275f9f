"""The model's parts against their definitions."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from scipy.stats import norm, truncnorm

from days import HABITS as SCORERS
from days import Day, analyze, checked
from raterlens.simulate import DEMOS, Design, Fault, simulate
from raterlens.verdicts import fit, stretches, watch
from raterlens.verdicts.habits import HABITS
from raterlens.verdicts.likelihood import Forecasts
from raterlens.verdicts.normal import single, truncated
from raterlens.verdicts.topic import assessment

PRIOR = HABITS.prior(np.array([False]))
WIDTHS = np.array([0.125, 0.5, 2, 20])


def test_the_prior_is_a_distribution_over_sound_habits_and_another_over_faults():
    for prior in HABITS.prior(np.array([False, True])):
        assert [part.sum() for part in np.split(prior, [HABITS.sound])] == pytest.approx([1, 1])


def test_a_scores_likelihood_is_the_normal_chance_of_its_band():
    low, high = np.array([-9, -0.4, 1.2]), np.array([-0.4, 1.2, 9])
    signal, doubt, error = 0.3, 0.2, 0.5
    forecasts = Forecasts(low, high, *(np.full(3, v) for v in (signal, doubt, error)))
    table = forecasts.log_likelihood(1e-6, np.ones(3), np.arange(3))
    sd = np.sqrt(doubt * HABITS.slope**2 + (error * HABITS.error) ** 2 + 0.75 * HABITS.added**2)
    impression = norm(HABITS.level + HABITS.slope * signal, sd)
    right = impression.cdf(high[:, None]) - impression.cdf(low[:, None])
    at_random = (norm.cdf(high) - norm.cdf(low))[:, None]
    assert np.exp(table) * at_random == pytest.approx(right, abs=0.001)


def test_a_bands_chance_and_moments_are_the_truncated_normals_far_into_either_tail():
    low = np.linspace(-12, 6.5, 297)[:, None]
    low, high = single([(low + 0 * WIDTHS).ravel(), (low + WIDTHS).ravel()]).astype(float)
    low, high = low[high > -6.5], high[high > -6.5]
    right = np.where(low > 0, norm.sf(low) - norm.sf(high), norm.cdf(high) - norm.cdf(low))
    mean, variance = truncnorm.stats(low, high)
    # Repeated, so that the bands are taken in several parts.
    found = truncated(np.tile(single([low, high]), 50))
    chance, first, second = (values.reshape(50, -1)[-1] for values in found)
    assert chance == pytest.approx(right, rel=2e-5, abs=0)
    assert first == pytest.approx(mean, rel=2e-5, abs=1e-5)
    assert second == pytest.approx(variance + mean**2 - 1, rel=2e-5, abs=1e-5)


@pytest.mark.parametrize("precision", [np.float32, np.float64])
def test_passes_and_fails_that_all_weigh_alike_say_nothing_of_a_batchs_variance(precision):
    """Of two pulls whose product is minus the trust, the square follows from the pull itself."""
    day = Day(papers=1000, top=1)
    result = analyze(pd.concat([day.first_reads(), day.second_reads(day.sample(1))]))
    pool = assessment(result._context).pool
    total = np.where(pool.reads.value > 0, 1.4, -0.7 * 1.7 / 1.4).astype(precision)
    variance = pool.batches.estimate(np.full_like(total, 0.7), total, 0.8)[1]
    assert variance == pytest.approx(1, abs=1e-6)


def blocks_of(reads):
    order = np.arange(reads)
    return watch.Blocks.of(0 * order, order, 50 * order)


def test_on_one_block_the_factor_is_the_ratio_of_the_two_mixtures():
    table = np.random.default_rng(1).normal(size=(1, len(HABITS.kind))).astype(np.float32)
    sound, faulty = map(logsumexp, np.split(table[0] + np.log(PRIOR[0]), [HABITS.sound]))
    found = watch.watch(blocks_of(1), table, PRIOR)
    assert found.log_factor[0] == pytest.approx(np.log(0.5) + faulty - sound, abs=1e-4)


def test_over_all_histories_of_a_sound_rater_the_factor_averages_the_prior_share_of_faults():
    """That is what Ville's inequality rests on."""
    high = np.random.default_rng(2).uniform(0.05, 0.95, len(HABITS.kind))
    blocks, mean = blocks_of(3), 0
    assert blocks.reads.tolist() == [1, 1, 1]
    sound, change = PRIOR[0, : HABITS.sound], 1 / 500
    for history in product([0, 1], repeat=3):
        chances = np.array([high if is_high else 1 - high for is_high in history])
        joint = sound
        for chance in chances[:, : HABITS.sound]:
            joint = ((1 - change) * joint + change * joint.sum() * sound) * chance
        found = watch.watch(blocks, np.log(chances).astype(np.float32), PRIOR)
        mean += joint.sum() * np.exp(found.log_factor[0])
    assert mean == pytest.approx(1 - 0.5 * 300 / (300 + 100), rel=1e-3)


def test_sound_days_seldom_raise_a_flag_however_often_one_looks():
    alarms = 0
    for seed in range(12):
        day = Day(papers=1200, seed=seed)
        table = pd.concat([day.first_reads(), day.second_reads(day.sample(0.2)), day.keyed(20)])
        ends = table["time"].quantile(np.linspace(0.15, 1, 6))
        alarms += any(len(analyze(table[table["time"] <= end]).flags) for end in ends)
    assert alarms <= 1


def two_reads_each(rater, score):
    response = np.arange(len(rater)).repeat(2)
    return pd.DataFrame({"response": response, "rater": rater.ravel(), "score": score})


def test_a_level_is_carried_along_a_line_of_raters_who_each_meet_two():
    link = np.arange(9).repeat(1000)
    rater = np.column_stack([link, link + 1])
    for seed in range(3):
        rng = np.random.default_rng(seed)
        score = rng.normal(3.5, 1, (len(link), 1)) + rng.normal(-0.7 * (rater < 3), 0.5)
        result = analyze(two_reads_each(rater, score.ravel().round().clip(1, 6)))
        assert sorted(result.flags["rater"]) == ["0", "1", "2"]
        assert list(result.raters["level"]) == pytest.approx([-0.7] * 3 + [0] * 7, abs=0.15)


def test_like_raters_in_a_ring_stay_alike_on_pass_or_fail():
    link = np.arange(11).repeat(400)
    rater = np.column_stack([link, (link + 1) % 11])
    for seed in range(5):
        rng = np.random.default_rng(seed)
        quality = rng.normal(rng.normal(0.5, 0.25, 11)[link])[:, None]
        passes = (quality + rng.normal(0, 0.5, rater.shape) > 0).ravel() * 1
        result = analyze(two_reads_each(rater, passes))
        assert result.flags.empty
        assert result.raters["level"].abs().max() < 0.08


@pytest.mark.parametrize("share", [0, 0.05])
def test_the_share_of_slips_is_found_before_it_is_held(share):
    rng = np.random.default_rng(1)
    frame = simulate(Design(responses=400, raters=12, reads=None), seed=1).ratings
    is_slip = rng.random(len(frame)) < share
    frame["score"] = frame["score"].mask(is_slip, rng.permutation(frame["score"]))
    found = assessment(analyze(frame)._context).detection.fit.slips
    assert found == pytest.approx(share, abs=0.02)


def test_a_fit_that_stops_short_says_so(monkeypatch):
    monkeypatch.setattr(fit, "_MOST_ROUNDS", 1)
    result = checked(Day(SCORERS["severe"]), "shared responses")
    assert not result.summary["verdicts_converged"]
    assert any("verdicts did not converge" in note for note in result.notes)


@pytest.mark.parametrize("renamed", ["rater", "response"])
def test_names_move_no_level_where_there_are_periods_keys_clusters_and_a_drift(renamed):
    design = DEMOS["operational"].design
    faults = (*design.faults, Fault("drift", 9, size=1.5))
    frame = simulate(replace(design, responses=4000, faults=faults), seed=3).ratings
    names = frame[renamed].unique()
    other = frame.assign(
        **{renamed: frame[renamed].map(dict(zip(names, names[::-1], strict=True)))}
    )
    first, second = analyze(frame), analyze(other)
    assert first.summary["clusters"] == 2
    assert "drift" in set(first.flags["kind"])
    assert np.sort(second.raters["level"]) == pytest.approx(
        np.sort(first.raters["level"]), abs=1e-4
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_stretches_are_the_likeliest_of_every_way_to_cut_the_blocks(seed):
    rng = np.random.default_rng(seed)
    levels = rng.choice([-0.9, 0, 0.9], 3).repeat([3, 2, 3]) + rng.normal(0, 0.1, 8)
    table = single(-rng.choice([20, 400]) * (HABITS.level - levels[:, None]) ** 2)

    def worth(edges):
        runs = (table[slice(*ends)].sum(0, dtype=float) for ends in pairwise(edges))
        return sum(logsumexp(run, b=PRIOR[0]) - stretches._COST_OF_A_CHANGE for run in runs)

    ways = ([0, *np.flatnonzero(cuts) + 1, 8] for cuts in product([0, 1], repeat=7))
    previous, edges = stretches._likeliest_starts(table, PRIOR[0]), [8]
    while edges[0]:
        edges.insert(0, previous[edges[0]])
    assert edges == max(ways, key=worth)
