"""Each rater's reliability from all the data at once, however thinly pairs overlap.

Cohen's congeneric model, score = level + loading x true + error, by full-information maximum
likelihood. A rater has two parameters, the log SD of their scores and Fisher's z of their
correlation with the true score. Both are shrunk towards the pool by empirical Bayes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from raterlens.arrays import Floats, Ints, sum_by
from raterlens.errors import NotEstimableError
from raterlens.reliability.batches import batch_priors
from raterlens.reliability.reads import Reads
from raterlens.solving import Gram, System

_LARGEST_Z = 4.0
"""A reliability of 0.999. Raters who never differ would otherwise climb without end."""
_USUAL_VARIETY = np.array([0.1, 0.25])
"""SD between raters of the two parameters, worth two raters: it matters only in small pools."""
_ANCHOR = 0.5
"""A faint pull towards the start, which keeps the pool's means finite when all raters agree."""
_TOLERANCE = 0.01
_MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class Pooled:
    """Variances and loadings are on the usual scale of `Reads.common`."""

    reads: Reads
    parameters: Floats
    """Log SD and Fisher's z, by raters."""
    variances: Floats

    @cached_property
    def loading(self) -> Floats:
        return _loading_and_error(self.parameters)[0]

    @cached_property
    def error(self) -> Floats:
        return _loading_and_error(self.parameters)[1]

    def usual(self, values: Floats) -> float:
        """The middle rater's."""
        return float(np.median(values[self.reads.by_rater > 0]))

    def reliability(self, standard_errors: float = 0) -> Floats:
        z = self.parameters[1] + standard_errors * np.sqrt(self.variances[1])
        return np.tanh(z.clip(0)) ** 2


def fit_pooled(reads: Reads) -> Pooled:
    adjusted = reads.common - reads.levels.shrunk[reads.rater]
    adjusted -= adjusted.mean()
    if len(reads.papers) < 3 or adjusted.var() < 1e-12:
        raise NotEstimableError(
            "Reliability needs several shared responses, with scores that vary."
        )
    batch_mean, batch_variance = batch_priors(reads, adjusted)
    correlation = np.clip(adjusted @ reads.others_mean(adjusted) / (adjusted @ adjusted), 0.1, 0.95)
    start = np.array([np.log(adjusted.std()), np.arctanh(correlation**0.5)])
    adjusted = adjusted - batch_mean[reads.papers.index]
    parameters, variances = _climb(
        _Likelihood(reads, adjusted, batch_variance, reads.gram()), start
    )
    return Pooled(reads, parameters, variances)


def _loading_and_error(parameters: Floats) -> tuple[Floats, Floats]:
    sd, correlation = np.exp(parameters[0]), np.tanh(parameters[1])
    return sd * correlation, sd**2 * (1 - correlation**2)


def _climb(likelihood: "_Likelihood", start: Floats) -> tuple[Floats, Floats]:
    """Fisher scoring on the raters' parameters and the pool's two means, which come last."""
    raters = likelihood.reads.raters
    point = np.concatenate([np.repeat(start, raters), start])
    previous, pace = np.zeros_like(point), 1.0
    own = np.arange(2 * raters)
    mean, means = 2 * raters + own // raters, np.arange(2) + 2 * raters
    prior_at = np.r_[own, own, mean, means], np.r_[own, mean, own, means]
    variety = _USUAL_VARIETY**2
    for _ in range(_MOST_STEPS):
        gradient, (entries, *at) = likelihood.derivatives(point[own].reshape(2, -1))
        precision = np.repeat(1 / variety, raters)
        pull = precision * (point[own] - point[mean])
        entries = np.r_[entries, precision, -precision, -precision, raters / variety + _ANCHOR]
        where = tuple(np.concatenate(ends) for ends in zip(at, prior_at, strict=True))
        system = System(sparse.coo_array((entries, where), (len(point), len(point))))
        on_means = pull.reshape(2, -1).sum(1) + _ANCHOR * (start - point[means])
        step = system.solve(np.r_[gradient - pull, on_means])
        step = step.clip(-0.7, 0.7)
        # Scoring overshoots where the model is far off, as it is for a rater who guesses.
        pace = pace / 2 if step @ previous < -0.5 * previous @ previous else min(1.2 * pace, 1)
        moved = point + pace * step
        moved[raters:-2] = moved[raters:-2].clip(-_LARGEST_Z, _LARGEST_Z)
        moved[:raters] = moved[:raters].clip(start[0] - 4)
        settled = np.abs(moved - point).max() < _TOLERANCE * pace
        point, previous = moved, step
        variances, of_means = np.split(system.variances(), [-2])
        variances = variances.reshape(2, -1)
        if settled:
            break
        # MacKay's update: the spread seen, over the number of raters that the data determine.
        seen = ((point[own] - point[mean]).reshape(2, -1) ** 2).sum(1)
        determined = (1 - (variances - of_means[:, None]) / variety[:, None]).clip(0, 1).sum(1)
        variety = (seen + 2 * _USUAL_VARIETY**2) / (determined + 2)
    return point[:-2].reshape(2, -1), variances


@dataclass(frozen=True)
class _Likelihood:
    reads: Reads
    values: Floats
    prior_variance: Floats
    gram: Gram

    def derivatives(self, parameters: Floats) -> tuple[Floats, tuple[Floats, Ints, Ints]]:
        """The gradient, and the expected information as values, rows and columns to be summed."""
        reads, papers, rater = self.reads, self.reads.papers, self.reads.rater
        loading, error = _loading_and_error(parameters)
        weight = loading / error
        doubt = 1 / (1 / self.prior_variance + papers.total((loading * weight)[rater]))
        true = (doubt * papers.total(weight[rater] * self.values))[papers.index]
        residual = (self.values - loading[rater] * true) / error[rater]
        along, squares, doubts, priors = (
            sum_by(rater, values, reads.raters)
            for values in (
                residual * true,
                residual**2,
                doubt[papers.index],
                self.prior_variance[papers.index],
            )
        )
        by_loading = along - doubts * weight
        by_error = (squares - reads.by_rater / error + doubts * weight**2) / 2
        # How loading and error change with each of the two parameters.
        correlation = np.tanh(parameters[1])
        dl = np.stack([loading, error / np.exp(parameters[0])])
        de = np.stack([2 * error, -2 * correlation * error])
        own = (
            dl[:, None] * dl * (priors - doubts) / error
            + (dl[:, None] * de + de[:, None] * dl) * doubts * weight / error
            + de[:, None] * de * (reads.by_rater / error - 2 * doubts * weight**2) / (2 * error)
        )
        first, second = weight * dl, weight * (2 * dl - weight * de)
        # As the two parts of a complex weight, both sums over shared papers take one product.
        met = self.gram(doubt**2 / 2 + 1j * doubt * self.prior_variance).tocoo()
        shared = (second[:, None, met.row] * met.data.real) * second[:, met.col]
        shared -= (first[:, None, met.row] * met.data.imag) * first[:, met.col]
        entries, everyone = np.concatenate([own, shared], axis=2), np.arange(reads.raters)
        block = np.indices((2, 2, 1))[:2] * reads.raters
        rows, columns = block[0] + np.r_[everyone, met.row], block[1] + np.r_[everyone, met.col]
        gradient = dl * by_loading + de * by_error
        return gradient.ravel(), (entries.ravel(), rows.ravel(), columns.ravel())
