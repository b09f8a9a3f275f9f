"""Krippendorff's alpha, with chance taken within task and criterion.

Krippendorff, K. (2011). Computing Krippendorff's alpha-reliability.
"""

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings
from raterlens.numerics.arrays import Floats, Ints, compact, mean_by, ratio, sum_by
from raterlens.numerics.groups import Groups


def alphas_of_distance(shared: Meetings) -> dict[str, float]:
    """Alpha with squared gaps as distances: between two scores' mid-ranks, and between scores."""
    ratings = shared.ratings
    value, values = pd.factorize(ratings.score)
    keys, entry = compact(ratings.item * len(values) + values.argsort().argsort().take(value))
    item, counts = keys // len(values), sum_by(entry, None, 0)
    example = np.empty(len(keys), dtype=np.intp)
    example[entry] = np.arange(len(entry))
    sizes = sum_by(item, counts, 0)
    midranks = (counts.cumsum() - counts / 2 - (sizes.cumsum() - sizes)[item]) / sizes[item]
    shares, table = ratings.take(example).share_of_range, (entry, item, counts)
    within = _worth_of_gaps(shared)
    return {
        "alpha_ordinal": _alpha_of(midranks, *table, within),
        "alpha_interval": _alpha_of(shares, *table, within),
    }


def alpha_nominal(shared: Meetings) -> float:
    """Alpha with any two unequal scores equally far apart."""
    item, items = shared.ratings.item, shared.ratings.items
    counts = sum_by(item * shared.points + shared.point, None, items * shared.points)
    counts = counts.reshape(items, -1)
    sizes = counts.sum(1)
    by_chance = (sizes**2 - (counts**2).sum(1)) / (sizes - 1)
    return 1 - float(ratio((1 - shared.matches / shared.partners).sum(), by_chance.sum()))


def _alpha_of(
    values: Floats, entry: Ints, item: Ints, counts: Floats, within: list[tuple[Groups, Floats]]
) -> float:
    """Alpha for a table with an entry for each score on each item. `entry` is each rating's."""
    centred, sizes = values - mean_by(item, values, 0, counts)[item], sum_by(item, counts, 0)
    by_chance = (2 * sum_by(item, counts * centred**2, 0) * sizes / (sizes - 1)).sum()
    # Values are shares of a range, so anything this small is rounding error.
    if not by_chance > 1e-12:
        return np.nan
    given = centred.take(entry)
    observed = sum(
        float((given - groups.mean(given).take(groups.index)) ** 2 @ worth)
        for groups, worth in within
    )
    return 1 - max(observed, 0) / float(by_chance)


def _worth_of_gaps(shared: Meetings) -> list[tuple[Groups, Floats]]:
    """The cells, and each rater's own ratings in them, with the weight of each squared deviation.

    In a group of n, the sum of w_i (x_i - x_j)^2 over every i and j is that of
    (n w_i + the total of w) (x_i - mean)^2. A rater's gaps from themself are taken off again.
    """
    weight, signed = 1 / shared.partners, [(shared.cells, 1), (shared.own, -1)]
    return [
        (g, sign * (g.sizes.take(g.index) * weight + g.total(weight).take(g.index)))
        for g, sign in signed
        if g is not None
    ]
