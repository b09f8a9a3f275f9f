"""Each scorer's habit beside the usual rater's, and what others make of the paper of each read.

    impression = level + slope x quality + error

A score shows the band in which the impression fell. The habits give each paper's quality without
the read in question; they then take a step of Fisher scoring on each score given that quality.

What is held for each read is in single precision, which is several times as fast, and totals are
in double. The rounding moves a habit by about a millionth, where the fit stops within a hundredth.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from raterlens.numerics.arrays import Floats, Ints, sum_by
from raterlens.verdicts.evidence import Source
from raterlens.verdicts.normal import single, truncated
from raterlens.verdicts.parameters import LOG_ERROR, SLOPE, Parameters
from raterlens.verdicts.pool import PoolEvidence
from raterlens.verdicts.quality import Normal, Quality, paper_quality

_CLEAR_CASE = 0.4
"""Validity papers are chosen for being clear, so they fill only this share of a band's variance."""
_USUAL_SLIPS, _SLIPS = 0.003, (0.001, 0.1)
"""The share of scores that have nothing to do with the paper, such as a wrong click: its prior,
worth 100 reads, and its bounds."""
_LEAST_INFORMATION = 0.3
"""The share of a chosen score's information that is taken to be left, at least."""
_ROUNDS_FOR_SLIPS = 10
"""Their share is then held. Left free in a long fit, it grows on the awkward scores of a rater who
favours one point, which narrows that rater's error, so that yet more of theirs pass for slips."""
_MOST_ROUNDS = 120


@dataclass(frozen=True, eq=False)
class Fit:
    habits: Floats
    """By segment: level, slope less 1 and log error, each against the usual rater's."""
    habit_variances: Floats
    usual: Floats
    """By setting: the usual rater's level, slope and log error."""
    usual_error_se: Floats
    """By setting: the standard error of that log error, for want of reads by sound raters."""
    slips: float
    quality: Quality
    surprise: Floats
    """How far each checked score lay from what its scorer's own habit foretold, in about SDs."""
    batch_effect: Floats
    """The design effect of the doubt about each read's batch, which all its reads share."""
    converged: bool
    parameters: Parameters


@dataclass(frozen=True, eq=False)
class _Slopes:
    """Derivatives of each band's log chance, for a normal impression."""

    pull: Floats
    firmness: Floats
    """The first, and minus the second, by its mean."""
    swell: Floats
    """The first by its variance."""
    trust: Floats
    """The chance that the score was no slip."""


def fit_habits(
    pool: PoolEvidence,
    segment: Ints,
    segments: int,
    earlier: Fit | None = None,
    rounds: int | None = None,
) -> Fit:
    """The model, with one habit for each `segment` of a peer's checked reads.

    It starts from any `earlier` fit to the same reads, and takes at most these `rounds`.
    """
    parameters = Parameters(pool, segment, segments)
    scores = _Scores(pool, parameters.unit)
    if earlier:
        parameters.start_from(earlier.parameters)
        scores.slips = earlier.slips
    converged = not len(pool.reads)
    for done in range(rounds or _MOST_ROUNDS):
        scores.foretell(parameters)
        if done < _ROUNDS_FOR_SLIPS:
            scores.count_slips()
        if converged := converged or parameters.step(*scores.derivatives()):
            break
    slopes, quality = scores.slopes, scores.quality
    # The SD of the part of each foretold impression's error that the whole batch shares.
    shared = single(parameters.usual[SLOPE]).take(pool.setting) * quality.from_batch
    shared *= np.sqrt(pool.batches.for_checked_reads(quality.batch_doubt))
    return Fit(
        parameters.habits[:, :segments],
        parameters.variances[:, :segments],
        parameters.usual,
        parameters.usual_error_se,
        scores.slips,
        quality,
        slopes.pull / np.sqrt(slopes.firmness),
        1 + shared * pool.batches.total(shared * slopes.firmness),
        converged,
        parameters,
    )


class _Scores:
    """The checked reads, each set against what the latest parameters foretell of it."""

    def __init__(self, pool: PoolEvidence, unit: Ints) -> None:
        self._pool, self._unit, (low, high) = pool, unit, pool.cuts.edges
        by_band = single([low, high, ndtr(high) - ndtr(low), *pool.cuts.as_measurements])
        by_read = by_band.take(pool.band, 1)
        self._ends, (self._at_random, self._measured, self._rounding) = by_read[:2], by_read[2:]
        self._rounding[pool.reads.source == Source.KEY] *= _CLEAR_CASE
        # With fewer other reads, a gap may as well be the slip of the read that is being judged.
        self._can_be_outvoted = np.flatnonzero(pool.reads.partners > 2)
        self._chosen = np.flatnonzero(pool.was_chosen)
        self._weight = np.ones(len(unit), dtype=np.float32)
        self._independence = single(pool.reads.independence)
        self.slips = _USUAL_SLIPS

    def foretell(self, parameters: Parameters) -> None:
        level, slope, log_error = parameters.by_unit
        self._by_unit = single([level, slope, np.exp(2 * log_error)])
        self._level, self._slope, self._noise = self._by_unit.take(self._unit, 1)
        weight = self._weight * self._slope / (self._noise + self._rounding)
        usual_slope = float(parameters.usual[SLOPE].mean()) if len(self._unit) else 1
        self.quality = paper_quality(
            self._pool, weight * self._slope, weight * (self._measured - self._level), usual_slope
        )
        self.slopes = self._slopes(self.quality.read, slice(None))
        self._weight[self._can_be_outvoted] = self.slopes.trust[self._can_be_outvoted]

    def count_slips(self) -> None:
        """Takes a step of EM for the share of scores that are slips."""
        trust = self.slopes.trust
        slips = (float((1 - trust).sum()) + 100 * _USUAL_SLIPS) / (len(trust) + 100)
        self.slips = min(max(slips, _SLIPS[0]), _SLIPS[1])

    def _slopes(self, quality: Normal, reads: Ints | slice) -> _Slopes:
        """The derivatives of these reads' log chances, from the moments of a truncated normal.

        With m1 and m2 as in `truncated`, the derivative is m1 / SD in the mean and m2 / (2 SD^2) in
        the variance, and the curvature in the mean is (m1^2 - m2) / SD^2.
        """
        slope = self._slope[reads]
        precision = 1 / (slope * slope * quality.variance + self._noise[reads])
        scale = np.sqrt(precision)
        ends = self._ends[:, reads] - (self._level[reads] + slope * quality.mean)
        ends *= scale
        chance, first, second = truncated(ends)
        return _Slopes(
            first * scale,
            (first * first - second).clip(1e-4, 1) * precision,
            second * precision * 0.5,
            chance / (chance + self.slips * self._at_random[reads]),
        )

    def derivatives(self) -> tuple[Floats, Floats]:
        """The gradient and the information in level, slope and log error, for each unit."""
        gradient, information = self._summed(self.quality.read, self.slopes, slice(None))
        if len(chosen := self._chosen):
            # P(check | score) is P(score | check) / P(score), up to a factor that no habit moves.
            unread = Normal(self.quality.unread.mean[chosen], self.quality.unread.variance[chosen])
            own = self._summed(unread, self._slopes(unread, chosen), chosen)
            gradient -= own[0]
            information = np.maximum(information - own[1], _LEAST_INFORMATION * information)
        return gradient, information

    def _summed(
        self, quality: Normal, slopes: _Slopes, reads: Ints | slice
    ) -> tuple[Floats, Floats]:
        """Each unit's gradient and information from these reads, by the chain rule.

        Level and slope move the impression's mean; slope and error move its variance.
        """
        unit, weight = self._unit[reads], self._independence[reads]

        def total(values: Floats) -> Floats:
            return sum_by(unit, values, self._by_unit.shape[1])

        worth = weight * slopes.trust
        pull, swell, firmness = worth * slopes.pull, worth * slopes.swell, worth * slopes.firmness
        # Halfway between the information that a normal score holds, and that which this one shows.
        of_variance = (weight * slopes.firmness**2 * 0.5 + swell * swell) * 0.5
        by_slope, by_error = 2 * self._slope[reads] * quality.variance, 2 * self._by_unit[LOG_ERROR]
        gradient = (
            total(pull),
            total(pull * quality.mean + by_slope * swell),
            by_error * total(swell),
        )
        information = (
            total(firmness),
            total(firmness * quality.mean**2 + by_slope**2 * of_variance),
            by_error**2 * total(of_variance),
        )
        return np.array(gradient), np.array(information)
