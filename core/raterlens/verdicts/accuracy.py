"""The fitted habits in score points: each rater's level, typical error and rank."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raterlens.numerics.arrays import Floats, Ints, compact, mean_by, ratio, sum_by
from raterlens.numerics.solving import System
from raterlens.reliability.reads import Reads
from raterlens.verdicts.detection import Detection
from raterlens.verdicts.evidence import Source
from raterlens.verdicts.normal import single
from raterlens.verdicts.parameters import LEVEL, LOG_ERROR, SLOPE

_APART = 1.96 / np.sqrt(2)
"""Two intervals of this many standard errors just touch when the difference is significant."""
_PROFILE_VARIETY = 0.4
"""Prior SD of raters' profile errors, as a share of the pool's."""
_QUALITY, _WEIGHT = np.polynomial.hermite_e.hermegauss(11)
_WEIGHT /= _WEIGHT.sum()


@dataclass(frozen=True, eq=False)
class InPoints:
    """For each segment, score = usual + level + loading x true + error, as shares of the scale."""

    level: Floats
    loading: Floats
    error: Floats
    """A variance, which includes the rounding to whole points."""
    squared_miss: Floats
    """The mean squared distance from the score that the usual rater gives in the long run."""


class Accuracy:
    """The fitted habits in points. `span` is the length of each checked read's scale."""

    def __init__(self, detection: Detection, span: Floats) -> None:
        self._detection, self._span = detection, span
        self._pool = pool = detection.pool
        self._level = single(detection.fit.usual[LEVEL]).take(pool.setting)
        self._spread = detection.likelihood.forecasts.spread

    @cached_property
    def expected(self) -> Floats:
        """For each checked read, the usual rater's score given what else is known of the paper.

        Where the score chose the paper, the check has regressed towards the batch's mean by the
        share of variance that it explains. Dividing by that share undoes it.
        """
        pool, likelihood = self._pool, self._detection.likelihood
        checked = pool.cuts.mean_points(
            pool.ladder, self._level + likelihood.forecasts.signal, self._spread
        )
        if not pool.was_chosen.any():
            return checked
        unread = likelihood.unread
        batch = pool.cuts.mean_points(pool.ladder, self._level + unread.signal, unread.spread)
        explained = np.where(pool.was_chosen, 1 - (self._spread / unread.spread) ** 2, 1)
        return batch + (checked - batch) / explained.clip(0.1)

    def impression(self, reads: Ints) -> tuple[Floats, Floats]:
        """The mean and the SD of the usual rater's impression of these reads' papers."""
        return self._level[reads] + self._detection.likelihood.forecasts.signal[
            reads
        ], self._spread[reads]

    def gap(self, reads: Ints) -> float:
        """The points by which these reads lie above the usual rater's; surer ones weigh more."""
        gaps = self._pool.reads.value[reads] - self.expected[reads]
        return float(np.average(gaps, weights=self._spread[reads] ** -2))

    def direct_gap(self, reads: Ints) -> float:
        """The plain mean gap from partners' scores; NaN unless that is most of the evidence."""
        every = self._pool.reads
        shared = reads[
            (every.beside[Source.PEER] & ~every.is_keyed & ~self._pool.was_chosen)[reads]
        ]
        if len(shared) <= len(reads) / 2:
            return np.nan
        return float(
            np.mean(every.value[shared] - self._others_total[shared] / every.partners[shared])
        )

    @cached_property
    def _others_total(self) -> Floats:
        return self._pool.reads.by_others(self._pool.reads.value)

    def scatter(self, reads: Ints) -> tuple[float, float]:
        """The RMS gap of these reads, and the usual rater's on the same papers."""
        mean, square = self._pool.cuts.expected(self._pool.ladder[reads], *self.impression(reads))
        own = np.mean((self._pool.reads.value[reads] - mean) ** 2)
        return float(np.sqrt(own)), float(np.sqrt(np.mean(square - mean**2).clip(0)))

    def widths(self, reads: Ints) -> tuple[float, float]:
        """The SD of these reads within their tasks, and the usual rater's on the same papers."""
        ladder = compact(self._pool.ladder[reads])[1]
        own, mean = (
            np.var(v[reads] - mean_by(ladder, v[reads], 0)[ladder])
            for v in (self._pool.reads.value, self.expected)
        )
        return float(np.sqrt(own)), float(np.sqrt(mean + self.scatter(reads)[1] ** 2))

    @cached_property
    def level(self) -> Floats:
        """Each rater's `gap`, over all their independent reads."""
        reads = self._pool.reads
        weight = (reads.scorer < reads.raters) / self._spread**2
        return mean_by(reads.rater, reads.value - self.expected, reads.raters + 1, weight)[:-1]

    @cached_property
    def span(self) -> Floats:
        """The mean length of the scales that each rater was checked on."""
        reads = self._pool.reads
        return mean_by(reads.rater, self._span, reads.raters + 1)[:-1]

    @cached_property
    def _units(self) -> tuple[Ints, Ints, Floats]:
        """One read, the segment and the number of reads, for each segment in each setting."""
        pool, segments = self._pool, len(self._detection.segments)
        peers = np.flatnonzero(pool.reads.is_peer)
        keys, unit = compact((pool.setting * segments + self._detection.segment_of_read)[peers])
        example = np.zeros(len(keys), dtype=np.intp)
        example[unit] = peers
        return example, keys % segments, sum_by(unit, None, 0)

    def _in_points(self, habits: Floats) -> InPoints:
        """What these habits, one for each segment, come to on the pool's papers."""
        pool, (example, segment, count) = self._pool, self._units
        usual, own = self._detection.fit.usual[:, pool.setting[example]], habits[:, segment]
        signal = np.outer(
            _QUALITY, usual[SLOPE] * np.sqrt(1 + pool.specific[pool.reads.task[example]])
        )
        ladder, span = pool.ladder[example], self._span[example]
        true = pool.cuts.mean_points(ladder, usual[LEVEL] + signal, np.exp(usual[LOG_ERROR]))
        mean, square = pool.cuts.expected(
            ladder,
            usual[LEVEL] + own[LEVEL] + (1 + own[SLOPE]) * signal,
            np.exp(usual[LOG_ERROR] + own[LOG_ERROR]),
        )
        centred = true - _WEIGHT @ true
        loading = np.nan_to_num(ratio(_WEIGHT @ (centred * mean), np.sqrt(_WEIGHT @ centred**2)))
        by_unit = (
            _WEIGHT @ (mean - true) / span,
            loading / span,
            (_WEIGHT @ square - (_WEIGHT @ mean) ** 2 - loading**2).clip(0) / span**2,
            (_WEIGHT @ (square - 2 * mean * true + true**2)).clip(0) / span**2,
        )
        return InPoints(*(mean_by(segment, values, habits.shape[1], count) for values in by_unit))

    @cached_property
    def fitted(self) -> InPoints:
        return self._in_points(self._detection.fit.habits)

    @cached_property
    def usual(self) -> InPoints:
        """The usual rater's habit in points, on each segment's tasks."""
        return self._in_points(0 * self._detection.fit.habits)

    def typical_error(self, by_criterion: Reads | None) -> tuple[Floats, Floats]:
        """RMS distance of one score from the pool's, and its error, as shares of the scale."""
        fit, rater, raters = (
            self._detection.fit,
            self._detection.segments.rater,
            self._pool.reads.raters,
        )
        reads = sum_by(self._units[1], self._units[2], len(rater))
        share = np.nan_to_num(ratio(reads, sum_by(rater, reads, 0)[rater]))
        miss = np.nan_to_num(self.fitted.squared_miss)
        # The delta method on level² + (slope - 1)² + error², in which the miss is about linear.
        noise = float(np.exp(2 * fit.usual[LOG_ERROR]).mean())
        signal, habits, doubt = (
            float((fit.usual[SLOPE] ** 2).mean()),
            fit.habits,
            fit.habit_variances,
        )
        of_squares = 4 * habits**2 * doubt + 2 * doubt**2
        error = noise * np.exp(2 * habits[LOG_ERROR])
        variance = (
            of_squares[LEVEL] + signal**2 * of_squares[SLOPE] + 4 * error**2 * doubt[LOG_ERROR]
        )
        variance *= (miss / (habits[LEVEL] ** 2 + signal * habits[SLOPE] ** 2 + error)) ** 2
        squared, variance = (
            sum_by(rater, share * miss, raters),
            sum_by(rater, share**2 * variance, raters),
        )
        if by_criterion is not None:
            profile, of_profile = _profile_error(by_criterion)
            usual_span = by_criterion.meetings.ratings.span.mean()
            squared += profile[:raters] / usual_span**2
            variance += of_profile[:raters] / usual_span**4
        return np.sqrt(squared), np.nan_to_num(ratio(np.sqrt(variance), 2 * np.sqrt(squared)))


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
    system = System(reads.gram(1 / (reads.papers.sizes - 1.0) ** 2), own)
    estimate = usual + system.solve(sum_by(reads.rater, excess, reads.raters))
    return estimate.clip(0), excess.var() / system.diagonal


def ranks(error: Floats, se: Floats, group: Floats) -> dict[str, Floats]:
    """Each rater's rank in their group, 1 the best, and the range of those not clearly apart."""
    known = np.isfinite(error)
    low, high = error - _APART * se, error + _APART * se
    # Moved this far apart, no two groups' ranges overlap, and one search serves them all.
    shift = np.nan_to_num(group) * 2 * (np.nanmax(high - low + error, initial=0) + 1)
    low, high = low + shift, high + shift
    before = np.searchsorted(np.sort(shift[known]), shift)
    better = np.searchsorted(np.sort(high[known]), low) - before
    not_worse = np.searchsorted(np.sort(low[known]), high, "right") - before
    place = error.round(9) + shift
    ahead = np.searchsorted(np.sort(place[known]), place) - before
    return {
        "rank": np.where(known, ahead + 1, np.nan),
        "rank_low": np.where(known, better + 1, np.nan),
        "rank_high": np.where(known, not_worse, np.nan),
    }
