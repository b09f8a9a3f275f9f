"""Krippendorff's alpha and the ICCs, against published figures and independent routes."""

import krippendorff
import numpy as np
import pytest

from frames import analyze, from_matrix

SHROUT_FLEISS = [
    [9, 2, 5, 8],
    [6, 1, 3, 2],
    [8, 4, 6, 8],
    [7, 1, 2, 6],
    [10, 5, 6, 9],
    [6, 2, 4, 7],
]


def iccs(scores):
    summary = analyze(from_matrix(np.array(scores))).summary
    return [summary[f"icc{kind}"] for kind in (1, 2, 3)]


@pytest.mark.parametrize("blank", [0, 0.3, 0.6])
def test_alpha_is_krippendorffs(blank):
    rng = np.random.default_rng(0)
    scores = (rng.normal(4, 1.2, (60, 1)) + rng.normal(0, 0.8, (60, 5))).round().clip(1, 7)
    scores[rng.random(scores.shape) < blank] = np.nan
    summary = analyze(from_matrix(scores)).summary
    for level in ("nominal", "ordinal", "interval"):
        right = krippendorff.alpha(scores.T, level_of_measurement=level)
        assert summary[f"alpha_{level}"] == pytest.approx(right)


def test_shrout_and_fleiss_example():
    assert iccs(SHROUT_FLEISS) == pytest.approx([0.17, 0.29, 0.71], abs=0.005)


def test_a_full_table_gives_the_mean_square_formulas():
    rng = np.random.default_rng(1)
    n, k = 30, 4
    scores = (rng.normal(10, 2, (n, 1)) + rng.normal(0, 1, k) + rng.normal(size=(n, k))).round(3)
    rows, judges = k * scores.mean(1).var(ddof=1), n * scores.mean(0).var(ddof=1)
    within = scores.var(1, ddof=1).mean()
    error = (n * within - judges) / (n - 1)
    assert iccs(scores) == pytest.approx(
        [
            (rows - within) / (rows + (k - 1) * within),
            (rows - error) / (rows + (k - 1) * error + k * (judges - error) / n),
            (rows - error) / (rows + (k - 1) * error),
        ]
    )


def test_two_reads_of_each_response_recover_the_variance_shares():
    rng = np.random.default_rng(2)
    true, level = rng.normal(size=(3000, 1)), rng.normal(0, 0.7, 20)
    scores = true + level + rng.normal(0, 0.6, (3000, 20))
    scores[rng.random(scores.shape).argsort(1) >= 2] = np.nan
    absolute = true.var() / (true.var() + level.var(ddof=1) + 0.36)
    right = [absolute, absolute, true.var() / (true.var() + 0.36)]
    assert iccs(scores.round(3)) == pytest.approx(right, abs=0.03)


def test_a_constant_gap_is_consistent_but_not_agreement():
    _, absolute, consistent = iccs([[1, 3], [2, 4], [3, 5], [4, 6]])
    assert (absolute, consistent) == pytest.approx((5 / 11, 1))
