"""A fault in a small or thinly linked pool is not blamed on those around it."""

from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
import pytest

import raterlens

TRIO = list(combinations(range(3), 2))
TWO_SIDES = list(product(range(5), range(5, 10)))
LINE = list(pairwise(range(10)))


def pool(pairs, each, points, seed, odd=0, slope=1, error=0.5):
    """Each of the `pairs` reads `each` papers. The `odd` rater has this `slope` and `error`."""
    rng, rater = np.random.default_rng(seed), np.repeat(pairs, each, axis=0)
    quality = rng.normal(rng.normal(0, 0.25, len(pairs)).repeat(each))[:, None]
    usual = rng.lognormal(np.log(0.5), 0.12, rater.max() + 1)[rater]
    seen = rng.normal(
        np.where(rater == odd, slope, 1) * quality, np.where(rater == odd, error, usual)
    )
    score = (seen > -0.5) * 1 if points == 2 else (3.5 + seen).round().clip(1, 6)
    response = np.arange(len(rater)).repeat(2)
    return pd.DataFrame({"response": response, "rater": rater.ravel(), "score": score.ravel()})


def analyze(frame):
    return raterlens.analyze(raterlens.read(frame, accept=True))


def named(result):
    return {int(name) for name in result.flags[["rater", "partner"]].stack().dropna()}


@pytest.mark.parametrize("pairs", [TRIO, TWO_SIDES], ids=["trio", "two sides"])
def test_a_reversed_pass_or_fail_makes_nobody_else_a_machine(pairs):
    for seed in range(5):
        result = analyze(pool(pairs, 300, 2, seed, slope=-1))
        assert result.flags[["rater", "kind"]].to_numpy().tolist() == [["0", "reversed"]]


def test_two_sound_raters_are_no_machines_for_agreeing_better_than_a_careless_third():
    for seed in range(8):
        assert named(analyze(pool(TRIO, 300, 2, seed, error=1.5))) <= {0}


@pytest.mark.parametrize("points", [2, 6])
def test_two_of_three_who_always_agree_are_flagged_and_the_third_is_not(points):
    frame = pool(TRIO, 300, points, 0)
    frame.loc[1:599:2, "score"] = frame.loc[:598:2, "score"].to_numpy()
    flags = analyze(frame).flags[["kind", "rater", "partner"]]
    assert flags.to_numpy().tolist() == [["machine", "0", "1"]]


def test_a_fit_that_wanders_along_a_line_seldom_flags_any_but_the_rater_who_cuts_it():
    results = [analyze(pool(LINE, 1500, 6, seed, odd=2, slope=0, error=1)) for seed in range(12)]
    assert any("verdicts" in result.unconverged for result in results)
    assert all(2 in named(result) for result in results)
    assert sum(named(result) != {2} for result in results) <= 2
