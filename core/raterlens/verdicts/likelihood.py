"""The log chance of each score under each habit."""

from dataclasses import dataclass, fields

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import ndtr

from raterlens.numerics.arrays import Bools, Floats, Ints, sum_by
from raterlens.verdicts.cut_points import OPEN_END
from raterlens.verdicts.fit import Fit
from raterlens.verdicts.habits import HABITS
from raterlens.verdicts.normal import single
from raterlens.verdicts.pool import PoolEvidence
from raterlens.verdicts.weights import read_weights

_EDGE_STEP, _FINE_STEP, _SIGNAL_STEP, _DOUBT_STEP, _LOG_ERROR_STEP = 1 / 32, 1 / 8, 0.1, 0.1, 0.1
"""Reads are gathered into cases this alike, in SDs of scores, far under any rater's error."""
_ERROR_THAT_MATTERS = 0.28
"""In SDs of scores. Where the usual error is less, a multiple of it would be too little to mind."""
_CASES_AT_ONCE = 256
_DENSE_SPEED = 5
"""A dense product takes about this many entries in the time that a sparse one takes one."""
_PAGE_LINEAR, _PAGE_CUBIC = 1.5957692, 0.0713548
"""This cubic in z is the log odds of Phi(z), which it gives to within 0.0002 (Page 1977)."""


@dataclass(frozen=True, eq=False)
class Forecasts:
    """For each read, its band and what the usual rater would have made of its paper.

    The usual impression is normal, with mean `signal` and variance `doubt + error**2`. The band
    is given less the usual rater's level.
    """

    low: Floats
    high: Floats
    signal: Floats
    doubt: Floats
    error: Floats

    @property
    def spread(self) -> Floats:
        return np.sqrt(self.doubt + self.error**2)

    def __getitem__(self, reads: Ints | slice) -> "Forecasts":
        return Forecasts(*(getattr(self, field.name)[reads] for field in fields(self)))

    def log_likelihood(self, slips: float, weight: Floats, starts: Ints) -> Floats:
        """Blocks by habits, where each block of reads begins at one of `starts`."""
        case, cases = self._cases()
        table = np.empty((len(cases.low), len(HABITS.kind)), dtype=np.float32)
        for first in range(0, len(table), _CASES_AT_ONCE):
            rows = slice(first, first + _CASES_AT_ONCE)
            table[rows] = cases[rows]._log_chances(slips).T
        bounds = np.append(starts, len(case))
        weights = sparse.csr_array((single(weight), case, bounds), (len(starts), len(table)))
        is_crowded = len(starts) * len(table) < _DENSE_SPEED * len(case)
        return (weights.toarray() if is_crowded else weights) @ table

    def _cases(self) -> tuple[Ints, "Forecasts"]:
        """A code for reads that are alike, and the mean of each such case."""
        is_narrow = self.high - self.low < 2 * _FINE_STEP
        step = _EDGE_STEP + is_narrow * np.float32(_FINE_STEP - _EDGE_STEP)
        low, high = (edge.clip(-OPEN_END / 2, OPEN_END / 2) for edge in (self.low, self.high))
        key = np.zeros(len(low), dtype=np.int64)
        for place in (
            np.rint(low / step) * step / _EDGE_STEP,
            np.rint((high - low) / step) * step / _EDGE_STEP,
            self.signal / _SIGNAL_STEP,
            np.sqrt(self.doubt) / _DOUBT_STEP,
            np.log(self.error) / _LOG_ERROR_STEP,
        ):
            key <<= 10
            key += np.rint(place).clip(-511, 511).astype(np.int64)
        case = pd.factorize(key)[0]
        count = np.bincount(case)
        means = (
            single(sum_by(case, getattr(self, field.name), 0) / count) for field in fields(self)
        )
        return case, Forecasts(*means)

    def _log_chances(self, slips: float) -> Floats:
        """Habits by reads, against the chance of a score drawn at random."""
        (slope, error, added), shape = HABITS.shapes
        more = (error - 1).clip(0, None) * (_ERROR_THAT_MATTERS - self.error).clip(0, None)
        variance = self.doubt * slope**2 + (self.error * error + more) ** 2
        variance += (1 - self.error**2).clip(0.2, None) * added**2
        scale = _PAGE_CUBIC ** (1 / 3) / np.sqrt(variance)
        past_high, scale = ((self.signal * slope - self.high) * scale)[shape], scale[shape]
        past_high += HABITS.level[:, None] * scale
        past_low = np.multiply(scale, self.high - self.low, out=scale)
        past_low += past_high
        against_random = 1 / (ndtr(self.high) - ndtr(self.low)).clip(1e-6, None)
        chance = _upper_tail(past_high, against_random)
        chance -= _upper_tail(past_low, against_random)
        chance += slips
        return np.log(chance, out=chance)


def _upper_tail(x: Floats, factor: Floats) -> Floats:
    """`factor` times 1 - Phi(z), given x = z times the cube root of `_PAGE_CUBIC`."""
    odds = np.square(x)
    odds += _PAGE_LINEAR / _PAGE_CUBIC ** (1 / 3)
    odds *= x
    with np.errstate(over="ignore"):  # Infinite odds give a tail of 0.
        np.exp(odds, out=odds)
    odds += 1
    return np.divide(factor, odds, out=odds)


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The likelihood of a set of reads under each habit."""

    forecasts: Forecasts
    weight: Floats
    slips: float
    was_chosen: Bools
    unread: Forecasts
    """From the batch alone. A score that was chosen for a check has this chance divided out."""

    @classmethod
    def of(cls, pool: PoolEvidence, fit: Fit) -> "Likelihood":
        """The likelihood of the checked reads."""
        level, slope, log_error = fit.usual
        # A usual error that came out low by chance would make sound raters look erratic.
        by_setting = single([level, slope, np.exp(log_error + fit.usual_error_se)])
        level, slope, error = by_setting.take(pool.setting, 1)
        low, high = single(pool.cuts.edges).take(pool.band, 1) - level
        read, unread = (
            Forecasts(low, high, slope * known.mean, slope**2 * known.variance, error)
            for known in (fit.quality.read, fit.quality.unread)
        )
        return cls(read, read_weights(pool, fit), fit.slips, pool.was_chosen, unread)

    def with_unchecked(self, pool: PoolEvidence, fit: Fit, weight: float) -> "Likelihood":
        """The likelihood of every read; an unchecked one weighs this much, on its batch alone."""
        reliability = pool.reliability[pool.everything.task]
        low, high = (edge[pool.cuts.band] for edge in pool.cuts.edges)
        signal = np.sqrt(reliability) * fit.quality.batch_mean[pool.batches.of_read]
        whole = Forecasts(low, high, signal, reliability, np.sqrt(1 - reliability))
        for field in fields(whole):
            getattr(whole, field.name)[pool.is_checked] = getattr(self.forecasts, field.name)
        weights = np.full(len(low), weight)
        weights[pool.is_checked] = self.weight
        return Likelihood(whole, weights, self.slips, np.zeros(len(low), dtype=bool), whole)

    def by_block(self, reads: Ints, starts: Ints) -> Floats:
        """Blocks by habits, in logs. Each block of `reads` begins at one of `starts`."""
        weight, was_chosen = self.weight[reads], self.was_chosen[reads]
        table = self.forecasts[reads].log_likelihood(self.slips, weight, starts)
        if was_chosen.any():
            table -= self.unread[reads].log_likelihood(self.slips, weight * was_chosen, starts)
        return table
