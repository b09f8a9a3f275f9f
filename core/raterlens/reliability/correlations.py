"""Correlations between raters' totals: pair by pair, and each rater with the others' mean."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from raterlens.agreement.meetings import Pairs, PairTotals
from raterlens.numerics.arrays import Floats, Ints, mean_by, ratio, sum_by
from raterlens.numerics.groups import pairs_among
from raterlens.numerics.matrices import from_sorted
from raterlens.reliability.cohen import SMALLEST_DIVISOR
from raterlens.reliability.reads import Reads

_FEWEST_FOR_A_CORRELATION = 3
"""Any two points lie on a line."""


@dataclass(frozen=True)
class Correlations:
    pairs: Pairs
    overlap: Floats
    r: Floats

    def matrices(self, min_overlap: int) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Symmetric correlations and overlaps, holding only the pairs that overlap enough."""
        keep = (self.overlap >= min_overlap) & np.isfinite(self.r)
        first, second = self.pairs.first[keep], self.pairs.second[keep]
        row, column = np.concatenate([second, first]), np.concatenate([first, second])
        order, shape = np.argsort(row, kind="stable"), (self.pairs.raters, self.pairs.raters)
        r, overlap = (
            from_sorted(row[order], column[order], v[keep].take(order, mode="wrap"), shape)
            for v in (self.r, self.overlap)
        )
        return r, overlap


def pair_correlations(reads: Reads, pairs: Pairs) -> Correlations:
    totals = PairTotals(pairs, 6)
    for rows in reads.papers.blocks():
        left, right = pairs_among(rows.shape[1])
        first, second = rows[:, left].ravel(), rows[:, right].ravel()
        met, x, y = _common_totals(reads, first, second)
        totals.add(reads.rater[first], reads.rater[second], met, x, y, x * x, y * y, x * y)
    overlap, *sums = totals.totals
    return Correlations(pairs, overlap, _pearson(overlap, *sums))


def _common_totals(
    reads: Reads, first: Ints, second: Ints
) -> tuple[Floats | float, Floats, Floats]:
    """Whether two reads share a criterion, and each one's value over those they share."""
    if reads.profiles is None:
        return 1.0, reads.value[first], reads.value[second]
    scores, given = reads.profiles
    common = given[first] * given[second]
    count = common.sum(1)
    x, y = (np.einsum("pc,pc->p", scores[side], common) / count.clip(1) for side in (first, second))
    return (count > 0) * 1.0, x, y


def _pearson(n: Floats, x: Floats, y: Floats, xx: Floats, yy: Floats, xy: Floats) -> Floats:
    spread_x, spread_y = n * xx - x * x, n * yy - y * y
    # Constant scores leave a rounding error here, not an exact 0.
    varies = (spread_x > 1e-10 * n * xx) & (spread_y > 1e-10 * n * yy)
    defined = varies & (n >= _FEWEST_FOR_A_CORRELATION)
    return ratio(n * xy - x * y, np.sqrt(np.where(defined, spread_x * spread_y, 0))).clip(-1, 1)


def mean_correlation(reads: Reads, min_overlap: int) -> float:
    """The pool's mean correlation. It needs no pair to meet often, only each rater to read."""
    deviation = reads.value - reads.rater_mean(reads.value)[reads.rater]
    variance = reads.rater_mean(deviation**2)
    usable = ((reads.by_rater >= min_overlap) & (variance > 1e-12))[reads.rater] * 1.0
    standard = deviation * np.nan_to_num(ratio(usable, np.sqrt(variance)[reads.rater]))
    weight = 1 / reads.partners
    together = (weight * standard) @ reads.papers.others(standard)
    return float(ratio(together, (weight * standard**2) @ reads.papers.others(usable)))


def reliability_from_rest(reads: Reads, mean_r: float, min_overlap: int) -> Floats:
    """Cohen's r_it estimate: the squared correlation with the others' mean, dis-attenuated."""
    x, y = reads.value, reads.others_mean(reads.value)
    sums = (sum_by(reads.rater, v, reads.raters) for v in (x, y, x * x, y * y, x * y))
    r = _pearson(reads.by_rater, *sums)
    # The error of the others' mean goes as 1 / their number, hence the harmonic mean.
    others = 1 / mean_by(reads.rater, 1 / reads.partners, reads.raters)
    of_others_mean = ratio(others * mean_r, 1 + (others - 1) * mean_r)
    usable = (reads.by_rater >= min_overlap) & (of_others_mean >= SMALLEST_DIVISOR)
    # Squaring must not turn a rater who runs against the others into a reliable one.
    return np.where(usable, ratio(r.clip(0) ** 2, of_others_mean), np.nan)
