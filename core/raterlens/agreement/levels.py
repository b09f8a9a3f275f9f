"""How many points above colleagues each rater scores, on the same responses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from raterlens.agreement.meetings import group_sizes
from raterlens.arrays import Floats, Ints, ratio, sum_by
from raterlens.groups import Groups
from raterlens.solving import System

_RIDGE = 1e-8
"""Differences fix levels only up to a constant; this settles it without moving them."""


@dataclass(frozen=True)
class Levels:
    level: Floats
    """Against the middle rater of the linked group; NaN for a rater who met nobody."""
    se: Floats


def level_equations(
    groups: Groups, member: Ints, members: int, values: Floats
) -> tuple[System, Floats]:
    """Least squares for value = group + member, with the groups' own levels eliminated."""
    root_share = 1 / np.sqrt(groups.sizes[groups.index])
    shares = groups.incidence(member, members, root_share)
    counts = sum_by(member, None, members)
    matrix = sparse.diags_array(counts + _RIDGE * (1 + counts.max())) - shares.T @ shares
    return System(matrix), sum_by(member, values - groups.mean(values)[groups.index], members)


def fit_levels(papers: Groups, rater: Ints, raters: int, values: Floats, response: Ints) -> Levels:
    """Levels from one value per paper and rater, with errors clustered by response."""
    system, gaps = level_equations(papers, rater, raters, values)
    level = system.solve(gaps)
    adjusted = values - level[rater]
    residual = adjusted - papers.mean(adjusted)[papers.index]
    variance = system.sandwich(Groups.of(response).incidence(rater, raters, residual))
    # A few papers can agree by luck, so lean on the pool's scatter until there are more.
    papers_read = sum_by(rater, None, raters)
    scatter = ratio(residual @ residual, len(values) - len(papers) - np.count_nonzero(gaps))
    variance = variance + 2 * scatter / (system.diagonal * (papers_read + 1))
    group = papers.linked(rater, raters)
    level -= pd.Series(level).groupby(group).transform("median").to_numpy()
    met = group_sizes(group) > 1
    return Levels(np.where(met, level, np.nan), np.where(met, np.sqrt(variance), np.nan))
