"""A rater's spread, noise and halo, measured against what others saw in the same papers.

Nothing here assumes that papers were dealt at random, so a weak or narrow batch shows in no
figure. Partners are calibrated first, so that one rater's fault does not show in another's.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raterlens.arrays import Floats, mean_by, median_by, ratio, sum_by
from raterlens.reliability.pooled import Pooled
from raterlens.reliability.reads import Reads

_SMALLEST_RATIO = 0.02
_ENOUGH_TO_SET_THE_NORM = 10


@dataclass(frozen=True)
class Ratio:
    """Each rater against the usual, with the standard error of the logarithm."""

    value: Floats
    log_se: Floats

    def beyond(self, tolerated: float) -> Floats:
        """Standard errors further from 1 than the tolerated ratio."""
        distance = np.log(self.value.clip(_SMALLEST_RATIO) / tolerated) * np.sign(tolerated - 1)
        return ratio(distance, self.log_se)


class Habits:
    def __init__(self, pooled: Pooled) -> None:
        self.reads = reads = pooled.reads
        papers, rater = reads.papers, reads.rater
        stretch = pooled.loading / max(pooled.usual(pooled.loading), 1e-6)
        self._usual_error = pooled.usual(pooled.error)
        precision = papers.others((stretch**2 / pooled.error)[rater]).clip(1e-3 / self._usual_error)
        others = papers.others((stretch / pooled.error)[rater] * pooled.adjusted) / precision
        self._others_error = 1 / precision
        # The likelihood's own weights: no others stay unbiased when third reads follow disputes.
        weight = 1 / (stretch[rater] ** 2 * self._others_error + pooled.error[rater]) ** 2
        self._weight = weight / sum_by(rater, weight, reads.raters)[rater]
        batch = pooled.batch_mean[papers.index]
        self._own, self._others = (self._centred(v + batch) for v in (pooled.adjusted, others))
        self._true = self._others**2 - self._others_error
        self._least_se = ratio(1, np.sqrt(reads.by_rater))

    def _mean(self, per_read: Floats) -> Floats:
        return sum_by(self.reads.rater, self._weight * per_read, self.reads.raters)

    def _centred(self, per_read: Floats) -> Floats:
        return per_read - self._mean(per_read)[self.reads.rater]

    def _relative(self, per_read: Floats, floor: float) -> tuple[Floats, Floats]:
        """Each rater's mean, and each read's influence on its logarithm."""
        mean = self._mean(per_read).clip(floor)
        return mean, self._weight * self._centred(per_read) / mean[self.reads.rater]

    def usual(self, values: Floats) -> Floats:
        """For each rater, the middle value among those they are linked with."""
        counted = np.where(self.reads.by_rater >= _ENOUGH_TO_SET_THE_NORM, values, np.nan)
        return median_by(self.reads.levels.group, counted, 0)[self.reads.levels.group]

    @cached_property
    def slope(self) -> Floats:
        """Points that the rater moves for each true point."""
        true = self._mean(self._true).clip(self._usual_error / 4)
        return (self._mean(self._own * self._others) / true).clip(0, 1.5)

    @cached_property
    def error(self) -> tuple[Floats, Floats, Floats]:
        """The rater's error variance, its standard error, and the usual rater's on their tasks."""
        reads = self.reads
        slope = self.slope[reads.rater]
        squares = (self._own - slope * self._others) ** 2 - slope**2 * self._others_error
        error = self._mean(squares).clip(self._usual_error / 100)
        se = reads.standard_error(self._weight * self._centred(squares))
        # A task that is hard to score agreeably is hard for all who score it.
        gaps = (self._own - self._others) ** 2 / (self._others_error + self._usual_error)
        by_task = (sum_by(reads.task, gaps, 0) + 20 * gaps.mean()) / (np.bincount(reads.task) + 20)
        hardness = self._mean(np.nan_to_num(ratio(by_task, gaps.mean()), nan=1)[reads.task])
        # With few papers each the raters' own figures are noisy, and their median runs low.
        usual = np.fmax(self.usual(ratio(error, hardness)), self._usual_error) * hardness
        gap_variance = error + self.slope**2 * self._mean(self._others_error)
        return error, np.fmax(se, np.sqrt(2) * gap_variance * self._least_se), usual

    @cached_property
    def noise(self) -> Ratio:
        """Error SD against the usual, less the rounding to whole steps that everybody has."""
        error, se, usual = self.error
        reads = self.reads
        steps = np.nan_to_num(reads.mean(reads.meetings.ratings.step)) / reads.unit
        rounding = np.fmin(self._mean(steps**2 / 12 / reads.scores), 0.5 * usual)
        own = (error - rounding).clip(0)
        return Ratio(np.sqrt(ratio(own, usual - rounding)), ratio(se, 2 * own))

    @cached_property
    def spread(self) -> Ratio:
        """SD of the rater's scores against that of a usual rater on the same papers."""
        floor = self._usual_error / 100
        own, own_influence = self._relative(self._own**2, floor)
        expected, influence = self._relative(self._true + self._usual_error, floor)
        se = np.fmax(self.reads.standard_error(own_influence - influence), self._least_se)
        value = np.sqrt(own / expected / self._room())
        return Ratio(ratio(value, self.usual(value)), se / 2)

    def _room(self) -> Floats:
        """A rater who scores nearer an end of the scale has less room to spread out."""
        reads = self.reads
        position = reads.mean(reads.meetings.ratings.share_of_range)
        own, others = (
            self._mean(v).clip(0.02, 0.98) for v in (position, reads.others_mean(position))
        )
        return np.minimum(own * (1 - own) / (others * (1 - others)), 1)

    @cached_property
    def variety(self) -> Ratio:
        """Variance between the criteria of a read, against partners' and for the rater's spread."""
        reads = self.reads
        within = reads.mean(_raw_profile(reads) ** 2)
        floor = max(float(within.mean()) / 100, 1e-12)
        own, own_influence = self._relative(within, floor)
        partners, influence = self._relative(reads.others_mean(within), floor)
        se = np.fmax(reads.standard_error(own_influence - influence), self._least_se)
        # Against the pool too, or the partner of one who varies wildly would look flat.
        value = own / np.fmin(partners, self.usual(partners))
        return Ratio(value / np.minimum(self.spread.value, 1).clip(_SMALLEST_RATIO) ** 2, se)

    @cached_property
    def insight(self) -> Floats:
        """How much of the differences between criteria that others see the rater sees too."""
        reads, profile = self.reads, _raw_profile(self.reads)
        meetings = reads.meetings
        shared = profile * meetings.partner_total(profile) / meetings.partners
        seen = mean_by(meetings.rater, shared, reads.raters)
        return ratio(seen, self.usual(seen))


def _raw_profile(reads: Reads) -> Floats:
    """Not centred by criterion: a rater with halo gives the same score, hard criterion or easy."""
    score = reads.meetings.ratings.share_of_range
    return score - reads.mean(score)[reads.of_rating]
