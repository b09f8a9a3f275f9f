"""Each rater's reliability from all the data at once, however thinly pairs overlap.

Cohen's congeneric model, score = level + loading x true + error, by full-information maximum
likelihood. A rater has two parameters, the log SD of their scores and Fisher's z of their
correlation with the true score. Both are shrunk towards the pool by empirical Bayes.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raterlens.errors import NotEstimableError
from raterlens.numerics.arrays import Floats, sum_by
from raterlens.numerics.matrices import Matrix, joined, plus_diagonal, scaled
from raterlens.numerics.solving import System
from raterlens.reliability.batches import batch_priors
from raterlens.reliability.reads import Reads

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
    converged: bool

    @cached_property
    def loading(self) -> Floats:
        return _loading_and_error(self.parameters)[0]

    @cached_property
    def error(self) -> Floats:
        return _loading_and_error(self.parameters)[1]

    def usual(self, values: Floats) -> float:
        """The middle rater's value."""
        return float(np.median(values[self.reads.by_rater > 0]))

    def reliability(self, standard_errors: float = 0) -> Floats:
        """Each rater's reliability, moved by this many standard errors on Fisher's z."""
        z = self.parameters[1] + standard_errors * np.sqrt(self.variances[1])
        return np.tanh(z.clip(0)) ** 2


def fit_pooled(reads: Reads) -> Pooled:
    """The congeneric model, fitted to these reads."""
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
    likelihood = _Likelihood(reads, adjusted, batch_variance)
    return Pooled(reads, *_fisher_scoring(likelihood, start))


def _loading_and_error(parameters: Floats) -> tuple[Floats, Floats]:
    sd, correlation = np.exp(parameters[0]), np.tanh(parameters[1])
    return sd * correlation, sd**2 * (1 - correlation**2)


def _fisher_scoring(likelihood: "_Likelihood", start: Floats) -> tuple[Floats, Floats, bool]:
    """The raters' parameters, their variances, and whether the steps settled.

    A point holds every log SD, every z, then the pool's mean of each. A parameter's prior is
    normal about its mean, with the variance `variety`.
    """
    raters = likelihood.reads.raters
    point = np.concatenate([np.repeat(start, raters), start])
    previous, pace = np.zeros_like(point), 1.0
    own = np.arange(2 * raters)
    mean, means = 2 * raters + own // raters, np.arange(2) + 2 * raters
    variety = _USUAL_VARIETY**2
    for _ in range(_MOST_STEPS):
        gradient, information = likelihood.derivatives(point[own].reshape(2, -1))
        system = _with_prior(information, 1 / variety)
        pull = (point[own] - point[mean]) / np.repeat(variety, raters)
        on_means = pull.reshape(2, -1).sum(1) + _ANCHOR * (start - point[means])
        step = system.solve(np.append(gradient - pull, on_means))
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
    return point[:-2].reshape(2, -1), variances, bool(settled) and system.converged


def _with_prior(information: tuple[Matrix, ...], precision: Floats) -> System:
    """The information of a whole point, from that of the log SDs, between the two, and the z's."""
    of_sd, between, of_z = information
    raters = between.shape[0]
    ties = [np.tile(-row, (raters, 1)) for row in np.diag(precision)]
    blocks = [
        [of_sd, between, ties[0]],
        [between.T, of_z, ties[1]],
        [ties[0].T, ties[1].T, np.diag(raters * precision + _ANCHOR)],
    ]
    return System(joined(blocks), np.append(precision.repeat(raters), [0, 0]))


class _Likelihood:
    def __init__(self, reads: Reads, values: Floats, prior_variance: Floats) -> None:
        self.reads, self.prior_variance, self.gram = reads, prior_variance, reads.gram
        self.read = reads.papers.incidence(reads.rater, reads.raters)
        self.scored = reads.papers.incidence(reads.rater, reads.raters, values)
        self.over_papers, self.times_scores = self.read.T, self.scored.T
        self.squares = sum_by(reads.rater, values**2, reads.raters)
        self.priors = self.over_papers @ prior_variance

    def derivatives(self, parameters: Floats) -> tuple[Floats, tuple[Matrix, ...]]:
        """The gradient, and the expected information: of log SDs, between the two, and of z's.

        A paper's reads y have covariance S = p l l' + diag(e), for loadings l, error variances e
        and the true score's prior variance p. With the weights w = l / e, that score's posterior
        has variance v = 1 / (1 / p + l'w) and mean t = v w'y. By Sherman and Morrison,
        S^-1 = diag(1 / e) - v w w', so S^-1 y = (y - l t) / e = r, and for rater i

            d log L / d l_i = r_i t - v w_i,    d log L / d e_i = (r_i^2 - 1 / e_i + v w_i^2) / 2.

        The information between parameters a and b is tr(S^-1 dS/da S^-1 dS/db) / 2. It has a part
        within each rater (`own`), and one for each two readers of a paper, a rater with themself
        included (`shared`): v^2 / 2 s_a s_b - v p f_a f_b, where f = w dl and s = w (2 dl - w de).
        """
        reads, priors = self.reads, self.priors
        loading, error = _loading_and_error(parameters)
        weight = loading / error
        posterior = 1 / (1 / self.prior_variance + self.read @ (loading * weight))
        true = posterior * (self.scored @ weight)
        products, true_squares = self.times_scores @ true, self.over_papers @ true**2
        posteriors = self.over_papers @ posterior
        # Each rater's sums of r t and of r^2.
        along = (products - loading * true_squares) / error
        squares = (self.squares - loading * (products + along * error)) / error**2
        by_loading = along - posteriors * weight
        by_error = (squares - reads.by_rater / error + posteriors * weight**2) / 2
        # How loading and error change with each of the two parameters.
        correlation = np.tanh(parameters[1])
        d_loading = np.stack([loading, error / np.exp(parameters[0])])
        d_error = np.stack([2 * error, -2 * correlation * error])
        own = (
            d_loading[:, None] * d_loading * (priors - posteriors) / error
            + (d_loading[:, None] * d_error + d_error[:, None] * d_loading)
            * posteriors
            * weight
            / error
            + d_error[:, None]
            * d_error
            * (reads.by_rater / error - 2 * posteriors * weight**2)
            / (2 * error)
        )
        first, second = weight * d_loading, weight * (2 * d_loading - weight * d_error)
        on_first, on_second = (
            self.gram(-posterior * self.prior_variance),
            self.gram(posterior**2 / 2),
        )

        def information(a: int, b: int) -> Matrix:
            shared = scaled(on_first, first[a], first[b]) + scaled(on_second, second[a], second[b])
            return plus_diagonal(shared, own[a, b])

        gradient = d_loading * by_loading + d_error * by_error
        return gradient.ravel(), (information(0, 0), information(0, 1), information(1, 1))
