"""Scores as bands of a normal impression, so that any scale is judged in the same units.

Pass or fail, a skewed scale and a mark out of 100 then differ only in the width of their bands.
Cuts at the normal quantiles of the scores, as for a polychoric correlation, would make much of a
point where scores crowd; evenly spaced cuts would miss that some grades are wider than others.
The cuts lie halfway between the two, which on two or three points are the same.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from raterlens.numerics.arrays import Bools, Floats, Ints, compact, mean_by, ratio, sum_by
from raterlens.numerics.groups import Groups
from raterlens.verdicts.evidence import Evidence, Source
from raterlens.verdicts.normal import density

OPEN_END = 9.0
"""Stands for infinity, where the lowest and the highest bands end."""
_FEWEST_READS = 30
"""A task with fewer shares its cut points with the other small tasks on its scale."""
_NARROWEST = 0.125
"""A band is widened to this. It loses nothing, being far under any rater's error."""
_IMPRESSIONS = np.linspace(-4, 4, 161)
_SPREADS = np.geomspace(0.05, 2.5, 12)


@dataclass(frozen=True, eq=False)
class CutPoints:
    ladder: Ints
    """Each read's set of cut points among people's: one for each task and number of scores."""
    band: Ints
    """Each read's band, in the arrays below. These are sorted by ladder, then upwards."""
    band_ladder: Ints
    value: Floats
    cut: Floats
    """Where the band begins."""

    @classmethod
    def of(cls, evidence: Evidence) -> "CutPoints":
        most = int(evidence.scores.max()) + 1
        kind = compact(evidence.topic * most + evidence.scores)[1]
        is_person = evidence.source != Source.ENGINE
        if (is_small := sum_by(kind, is_person, 0) < _FEWEST_READS).any():
            by_scale = len(is_small) + evidence.scale * most + evidence.scores
            kind = np.where(is_small[kind], by_scale, kind)
        ladders, ladder = compact(kind)
        # An engine has cut points of its own, so that it sets no standard.
        own = ladder + len(ladders) * (evidence.scorer + 1) * ~is_person
        rank, values = pd.factorize(evidence.value, sort=True)
        bands, band = compact(own * len(values) + rank)
        owner, value = bands // len(values), values[bands % len(values)]
        # Each paper counts once, and by the read that it got before any was chosen for another.
        weight = 1.001 - evidence.follows
        weight /= evidence.papers.total(weight)[evidence.papers.index]
        cut = _cuts(Groups.of(owner), value, sum_by(band, weight, 0))
        return cls(ladder, band, np.minimum(owner, len(ladders)), value, cut)

    @cached_property
    def edges(self) -> tuple[Floats, Floats]:
        """Each band's lower and upper end."""
        low, high = self.cut, np.append(self.cut[1:], -OPEN_END)
        high = np.where(high == -OPEN_END, OPEN_END, high)
        lack = (_NARROWEST - (high - low)).clip(0) / 2
        return low - lack, high + lack

    @cached_property
    def middle(self) -> Floats:
        """The mean impression within each band."""
        low, high = self.edges
        return (density(low) - density(high)) / (ndtr(high) - ndtr(low))

    @cached_property
    def as_measurements(self) -> tuple[Floats, Floats]:
        """For each band, the normal measurement that tells as much: its value and its variance.

        Both leave a standard normal impression with the same mean and variance (Minka 2001).
        """
        low, high = self.edges
        square = 1 + (low * density(low) - high * density(high)) / (ndtr(high) - ndtr(low))
        left = (square - self.middle**2).clip(1e-4, 0.999)
        return self.middle / (1 - left), left / (1 - left)

    @cached_property
    def bands_in_ladder(self) -> Ints:
        return np.bincount(self.band_ladder, minlength=self.ladder.max() + 1)

    def keep_to_two_points(self, code: Ints, ladder: Ints) -> Bools:
        """For each scorer's or setting's code, whether none of its ladders has over two bands."""
        return sum_by(code, (self.bands_in_ladder > 2).take(ladder), 0) == 0

    def above(self, ladder: Ints, values: Floats) -> Floats:
        """Reads by values: the impression past which a score on the read's ladder is higher."""
        ladders, position = compact(ladder)
        table = np.empty((len(ladders), len(values)))
        for row, own in zip(table, ladders, strict=True):
            bands = self.band_ladder == own
            cuts = np.append(self.cut[bands], OPEN_END)
            row[:] = cuts[np.searchsorted(self.value[bands], values + 1e-9)]
        return table[position]

    def expected(self, ladder: Ints, mean: Floats, spread: Floats) -> tuple[Floats, Floats]:
        """The mean and the mean square of the points given for a normal impression."""
        return self.mean_points(ladder, mean, spread), self._read_off(2, ladder, mean, spread)

    def mean_points(self, ladder: Ints, mean: Floats, spread: Floats) -> Floats:
        """The mean of the points given for a normal impression."""
        return self._read_off(1, ladder, mean, spread)

    def _read_off(self, power: int, ladder: Ints, mean: Floats, spread: Floats) -> Floats:
        """A moment of the points, interpolated in its table."""
        row, down = _between(mean, _IMPRESSIONS)
        column, across = _between(np.log(spread), np.log(_SPREADS))
        first = (ladder * len(_IMPRESSIONS) + row) * len(_SPREADS) + column
        table = self._moments[power - 1]
        upper, lower = table.take(first), table[len(_SPREADS) :].take(first)
        upper += across * (table[1:].take(first) - upper)
        lower += across * (table[len(_SPREADS) + 1 :].take(first) - lower)
        return upper + down * (lower - upper)

    @cached_property
    def _moments(self) -> Floats:
        """A row for each moment, on a grid: ladders by means by spreads, flattened.

        Points rise by a step at each cut, so their mean is the lowest value plus each step times
        the chance of passing its cut. Each step is shared between the two nearest nodes.
        """
        ladders, nodes = int(self.ladder.max()) + 1, len(_IMPRESSIONS)
        people = self.band_ladder < ladders
        ladder, value, cut = self.band_ladder[people], self.value[people], self.cut[people]
        is_lowest = cut == -OPEN_END
        node, part = _between(cut, _IMPRESSIONS)
        node += ladder * nodes
        lowest, steps = [], []
        for power in (value, value**2):
            step = np.diff(power, prepend=0) * ~is_lowest
            shares = np.concatenate([step * (1 - part), step * part])
            steps.append(sum_by(np.concatenate([node, node + 1]), shares, ladders * nodes))
            lowest.append(sum_by(ladder, power * is_lowest, ladders))
        by_node = np.reshape(steps, (-1, nodes))
        used = np.flatnonzero(by_node.any(0))
        return (np.reshape(lowest, (-1, 1)) + by_node[:, used] @ _passes()[used]).reshape(2, -1)


def _between(values: Floats, grid: Floats) -> tuple[Ints, Floats]:
    """The node of an even grid below each value, and the share of the way to the next."""
    place = ((values - float(grid[0])) / float(grid[1] - grid[0])).clip(0, len(grid) - 1.001)
    node = np.floor(place)
    return node.astype(np.intp), place - node


@cache
def _passes() -> Floats:
    """For a cut at each node, the chance of passing it from each mean and spread."""
    gaps = (_IMPRESSIONS - _IMPRESSIONS[:, None])[..., None]
    return ndtr(gaps / _SPREADS).reshape(len(_IMPRESSIONS), -1)


def _cuts(ladders: Groups, value: Floats, count: Floats) -> Floats:
    """Where each band begins: halfway from its normal quantile to the line through them all."""
    total = ladders.total(count)
    below = (count.cumsum() - count - (total.cumsum() - total)[ladders.index]) / total[
        ladders.index
    ]
    below[ladders.starts] = 0
    quantile = ndtri(below.clip(1e-9))
    between = (value + np.roll(value, 1)) / 2
    weight = (count + np.roll(count, 1)) * (below > 0)

    def mean(values: Floats) -> Floats:
        return np.nan_to_num(mean_by(ladders.index, values, 0, weight))[ladders.index]

    apart = between - mean(between)
    rise = np.nan_to_num(ratio(mean(apart * quantile), mean(apart**2).round(12)))
    line = mean(quantile) + rise * apart
    return np.where(below > 0, ((quantile + line) / 2).clip(*_IMPRESSIONS[[0, -1]]), -OPEN_END)
