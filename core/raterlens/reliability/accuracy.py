"""Typical error, which holds level, spread and noise together, and the ranks that it gives."""

import numpy as np
import pandas as pd

from raterlens.arrays import Floats, ratio, sum_by
from raterlens.reliability.pooled import Pooled
from raterlens.reliability.reads import Reads
from raterlens.solving import System

_APART = 1.96 / np.sqrt(2)
"""Two intervals of this many standard errors just touch when the difference is significant."""
_PROFILE_VARIETY = 0.4
"""Prior SD of raters' profile errors, as a share of the pool's."""


def typical_error(pooled: Pooled) -> tuple[Floats, Floats]:
    """RMS distance of one score from the pool's, and its standard error, on the usual scale."""
    levels, loading, error = pooled.reads.levels, pooled.loading, pooled.error
    stretch = loading - pooled.usual(loading)
    profile, profile_variance = _profile_error(pooled.reads)
    squared = levels.shrunk**2 + stretch**2 + error + profile
    by_sd = 2 * stretch * loading + 2 * error
    by_z = 2 * error * (stretch / np.exp(pooled.parameters[0]) - np.tanh(pooled.parameters[1]))
    level_variance = np.fmin(levels.se**2, np.mean(levels.shrunk**2) + error / 20)
    variance = (
        4 * levels.shrunk**2 * level_variance
        + 2 * level_variance**2
        + by_sd**2 * pooled.variances[0]
        + by_z**2 * pooled.variances[1]
        + profile_variance
    )
    return np.sqrt(squared), ratio(np.sqrt(variance), 2 * np.sqrt(squared))


def _profile_error(reads: Reads) -> tuple[Floats, Floats]:
    """Error variance of a criterion beyond that of the total, and that estimate's variance.

    Against the mean of k others a rater's mean squared gap is their own variance plus the
    others' over k squared, which is linear in the unknowns.
    """
    meetings, partners = reads.meetings, reads.partners
    if len(reads) == len(meetings.rater):
        return np.zeros(reads.raters), np.zeros(reads.raters)
    profile = reads.profile()
    gap = reads.mean((profile - meetings.partner_total(profile) / meetings.partners) ** 2)
    usual = gap.sum() / (1 + 1 / partners).sum()
    excess = gap - usual * (1 + 1 / partners)
    ridge = float(np.fmax(ratio(excess.var(), (_PROFILE_VARIETY * usual) ** 2), 1))
    own = sum_by(reads.rater, 1 - 1 / partners**2, reads.raters) + ridge
    system = System(reads.gram()(1 / (reads.papers.sizes - 1.0) ** 2), own)
    estimate = usual + system.solve(sum_by(reads.rater, excess, reads.raters))
    return estimate.clip(0), excess.var() / system.diagonal


def ranks(error: Floats, se: Floats) -> dict[str, Floats]:
    """1 is best. The range spans every place held by someone not clearly better or worse."""
    known = np.isfinite(error)
    low, high = error - _APART * se, error + _APART * se
    better = np.searchsorted(np.sort(high[known]), low)
    not_worse = np.searchsorted(np.sort(low[known]), high, "right")
    return {
        "rank": pd.Series(error).round(9).rank(method="min").to_numpy(),
        "rank_low": np.where(known, better + 1, np.nan),
        "rank_high": np.where(known, not_worse, np.nan),
    }
