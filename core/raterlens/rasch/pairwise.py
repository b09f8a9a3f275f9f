"""Severities and thresholds by pairwise conditional likelihood.

Given the sum of two raters' scores on the same response and criterion, ability drops out.
Zwinderman, A. H. (1995). Pairwise parameter estimation in Rasch models.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from raterlens.agreement.meetings import Meetings, group_sizes
from raterlens.numerics.arrays import Bools, Floats, Ints, compact, sum_by
from raterlens.numerics.groups import pairs_among
from raterlens.numerics.matrices import Links, Matrix, joined, packed, plus_diagonal
from raterlens.numerics.solving import System, maximise
from raterlens.rasch.fit import Measures
from raterlens.rasch.model import IMPOSSIBLE, Model, chances_by_kind, moments
from raterlens.rasch.outcomes import Outcomes

_MOST_PARTNERS = 24
"""On a linking paper, more partners than this cut a standard error by under 2%."""
PRIOR_PRECISION = 1 / 5**2
"""A prior SD of 5 logits keeps extreme measures and gaps between thresholds finite."""
_CLOSE_ENOUGH = 4e-4
"""In logits: a twentieth of the standard error of a rater with 50,000 ratings."""


@dataclass(frozen=True)
class PairwiseEstimate:
    parameters: Floats
    raters: Measures
    converged: bool
    design_effect: float
    """How much a rater's errors on one response overlap: 1 if they are independent."""


def estimate_pairwise(model: Model) -> PairwiseEstimate:
    """The parameters that maximise the pairwise likelihood, and the severities' errors."""
    likelihood = _Likelihood(model)
    parameters, converged = maximise(likelihood, likelihood.start(), within=_CLOSE_ENOUGH)
    severities = likelihood.severities(parameters)
    converged &= likelihood.information.converged
    return PairwiseEstimate(parameters, severities, converged, likelihood.design_effect())


def _compared_rows(meetings: Meetings) -> tuple[Ints, Ints, Floats]:
    """Pairs of rows, weighted so that each rating counts once however many partners it has."""
    firsts, seconds, weights = [], [], []
    for rows in meetings.cells.blocks(len(meetings.rater)):
        size = rows.shape[1]
        if size <= _MOST_PARTNERS + 1:
            left, right = pairs_among(size)
        else:
            # Steps spread round the circle of readers, so that every rating has as many partners.
            steps = np.linspace(1, (size - 1) // 2, _MOST_PARTNERS // 2).astype(np.intp)
            left = np.tile(np.arange(size), len(steps))
            right = (left + np.repeat(steps, size)) % size
        firsts.append(rows.take(left, axis=1).ravel())
        seconds.append(rows.take(right, axis=1).ravel())
        weights.append(np.full(len(firsts[-1]), 1 / min(size - 1, _MOST_PARTNERS)))
    first, second, weight = map(np.concatenate, (firsts, seconds, weights))
    if meetings.own is None:
        return first, second, weight
    differ = meetings.rater[first] != meetings.rater[second]
    return first[differ], second[differ], weight[differ]


class _Likelihood:
    """The likelihood by tables: one pair with one sum of scores. A kind adds their scales."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.first, self.second, self.weight = _compared_rows(model.meetings)
        self.given = model.category.take(self.first)
        kinds, kind = self._kinds()
        self.table, self.kind, self.own, self.other = self._tables(kind)
        self.count = sum_by(self.table, self.weight, len(self.kind))
        # The raters come first among the locations, then tasks and criteria, which drop out.
        self.locations = model.span["threshold"].start
        owners, self.total = np.divmod(kinds, 2 * model.categories)
        self.possible, design = self._design(owners)
        self.thresholds, self.to_thresholds = packed(design), packed(design.T.tocsr())
        self.outcomes = Outcomes(self.kind, self.possible)
        self.outcome_count = sum_by(
            kind * model.categories + self.given, self.weight, self.possible.size
        )
        self.given_total = self._net(sum_by(self.table, self.weight * self.given, len(self.kind)))
        self.links, self.gap_prior = Links(self.own, self.other, self.locations), self._gap_prior()

    def _kinds(self) -> tuple[Ints, Ints]:
        """The kinds that occur, as keys of two owners and a sum, and each comparison's."""
        model, owner = self.model, self.model.owner
        key = self.given + model.category.take(self.second)
        if owner.size > 1:
            owners = owner.codes.take(self.first) * owner.size + owner.codes.take(self.second)
            key += owners * 2 * model.categories
        return compact(key)

    def _tables(self, kind: Ints) -> tuple[Ints, ...]:
        """Each comparison's table, then each table's kind and its two raters."""
        rater, raters = self.model.meetings.rater, self.model.meetings.raters
        keys, table = compact(
            (kind * raters + rater.take(self.first)) * raters + rater.take(self.second)
        )
        rest, other = np.divmod(keys, raters)
        return table, *np.divmod(rest, raters), other

    def _design(self, owners: Ints) -> tuple[Bools, sparse.csr_array]:
        """For each kind and first category: whether it can occur, and its thresholds' design."""
        model = self.model
        first, second = np.divmod(owners[:, None], model.owner.size)
        own = np.arange(model.categories)
        other = self.total[:, None] - own
        possible = (own <= model.top[first]) & (other >= 0) & (other <= model.top[second])
        # Thresholds are counted from 1 here, so that 0 can stand for none.
        number = model.is_inner * model.is_inner.cumsum().reshape(model.is_inner.shape)
        both = np.stack([number[first, own], number[second, other * possible]]) * possible
        side, outcome = np.nonzero(both := both.reshape(2, -1))
        entries = np.ones(len(side)), (outcome, both[side, outcome] - 1)
        return possible, sparse.csr_array(entries, (possible.size, number.max()))

    def _gap_prior(self) -> Matrix:
        """The prior's precision for cumulative thresholds, whose second differences are gaps."""
        owner = np.nonzero(self.model.is_inner)[0]
        lower = np.flatnonzero(owner[1:] == owner[:-1])
        gaps = Links(lower, lower + 1, len(owner)).matrix(np.ones(len(lower)), -2.0)
        return PRIOR_PRECISION * (gaps @ gaps)

    def _net(self, by_table: Floats) -> Floats:
        """Each rater's total over the tables where they come first, less that over the others."""
        own, other = (sum_by(side, by_table, self.locations) for side in (self.own, self.other))
        return own - other

    def start(self) -> Floats:
        """Parameters to start from. A point below partners is about a gap between thresholds."""
        model, parameters = self.model, self.model.evenly_spaced()
        lead = 2 * self.given_total - self._net(self.count * self.total.take(self.kind))
        met = sum(sum_by(side, self.count, self.locations) for side in (self.own, self.other))
        parameters[: self.locations] = (-model.usual_gap * lead / (met + 1)).clip(-2, 2)
        return parameters

    def __call__(self, parameters: Floats) -> tuple[float, Callable[[], Floats]]:
        severity, thresholds = parameters[: self.locations], parameters[self.locations :]
        cumulative = self.thresholds @ thresholds
        base = np.where(self.possible, -cumulative.reshape(self.possible.shape), IMPOSSIBLE)
        milder = severity.take(self.other) - severity.take(self.own)
        chances, log_total = chances_by_kind(np.ascontiguousarray(base.T), self.kind, milder)
        height = -self.outcome_count @ cumulative - self.given_total @ severity
        pull = np.append(PRIOR_PRECISION * severity, self.gap_prior @ thresholds)

        def newton_step() -> Floats:
            gradient, self.information = self._derivatives(chances)
            self.latest_chances = chances
            return self.information.solve(gradient - pull)

        return float(height - self.count @ log_total - pull @ parameters / 2), newton_step

    def _derivatives(self, chances: Floats) -> tuple[Floats, System]:
        """The gradient and the information.

        A table is an exponential family in the first rater's category, so the gradient is its
        sufficient statistics' expected less their observed totals, and the information their
        covariance: within severities, within thresholds, and `cross` between the two.
        """
        mean, variance = moments(chances)
        expected, covariance = self.outcomes.covariance(chances, self.count)
        gradient = np.append(
            self._net(self.count * mean) - self.given_total,
            self.to_thresholds @ (expected - self.outcome_count),
        )
        # Each pair's variance counts against their link, and for each of the two.
        severities = self.links.matrix(-self.count * variance, 0.0)
        severities = plus_diagonal(severities, PRIOR_PRECISION - severities.sum(1))
        thresholds = self.to_thresholds @ (covariance @ self.thresholds) + self.gap_prior
        cross = self._with_outcomes(chances, mean) @ self.thresholds
        information = joined([[severities, cross], [cross.T, thresholds]])
        return gradient, System(information, clusters=self.model.clusters)

    def _with_outcomes(self, chances: Floats, mean: Floats) -> sparse.csr_array:
        """Raters by outcomes: the covariance of a rater's net total with an outcome's count."""
        net, outcomes, starts = self._by_rater_and_kind
        apart = np.arange(len(chances))[:, None] - mean
        apart *= chances
        return outcomes.matrix((net @ apart.T).T, starts)

    @cached_property
    def _by_rater_and_kind(self) -> tuple[sparse.csc_array, Outcomes, Ints]:
        """The map from tables to net totals by rater and kind; their outcomes; raters' starts."""
        kinds, tables = len(self.possible), len(self.kind)
        sides = [side * kinds + self.kind for side in (self.own, self.other)]
        keys, row = compact(np.column_stack(sides).ravel())
        signed = np.column_stack([self.count, -self.count]).ravel()
        net = sparse.csc_array((signed, row, np.arange(0, len(row) + 1, 2)), (len(keys), tables))
        starts = np.searchsorted(keys, np.arange(self.locations) * kinds)
        return net, Outcomes(keys % kinds, self.possible), starts

    def severities(self, parameters: Floats) -> Measures:
        """The severities, with sandwich errors at the last point where derivatives were taken."""
        model, meetings = self.model, self.model.meetings
        raters = model.span["rater"]
        variance = self.information.sandwich(self._scores_by_response())[raters]
        # A few responses can fit by luck, so lean on the model's variance until there are more.
        variance += 2 / (self.information.diagonal[raters] * (meetings.shared_responses + 1))
        extreme, informed = self._extremes()
        # Only the prior holds an extreme rater, and the sandwich cannot see that.
        variance = np.where(extreme, 1 / self.information.diagonal[raters], variance)
        variance = np.maximum(variance, self._linking_variance())
        known = informed & (group_sizes(meetings.group) > 1)
        severity = np.where(known, parameters[raters], np.nan)
        se = np.where(known, np.sqrt(variance), np.nan)
        return Measures(severity, se, extreme & known, meetings.group, errors_are_centred=True)

    def _linking_variance(self) -> Floats:
        """The model's doubt about where a rater's partners stand in their group.

        A link of one or two responses is fitted exactly, so the sandwich takes it for certain.
        """
        raters, information = self.model.span["rater"], self.information
        of_origin = 1 / (PRIOR_PRECISION * group_sizes(self.model.meetings.group))
        return (information.variances() - 1 / information.diagonal)[raters] - of_origin

    @cached_property
    def _residuals(self) -> tuple[Floats, sparse.csr_array]:
        """How far each rating fell short of what its sums implied; that by response and rater."""
        meetings = self.model.meetings
        short = self.weight * (moments(self.latest_chances)[0].take(self.table) - self.given)
        rows = len(meetings.rater)
        by_rating = sum_by(self.first, short, rows) - sum_by(self.second, short, rows)
        return by_rating, meetings.by_response(by_rating, self.model.size)

    def design_effect(self) -> float:
        """How many times the variance of a read's residual exceeds that of independent scores."""
        by_rating, by_read = self._residuals
        # Where no sum left the raters a choice, the residuals are only rounding error.
        apart = max(by_rating @ by_rating, 1e-9)
        return max(float(by_read.data @ by_read.data / apart), 1)

    def _scores_by_response(self) -> sparse.csr_array:
        """Each response's share of the gradient."""
        meetings, chances, scores = self.model.meetings, self.latest_chances, self._residuals[1]
        if self.model.owner is not meetings.ratings.rater:
            # Thresholds that all raters share are known far better than any one severity.
            return scores
        excess = np.take(chances, self.table, axis=1)
        excess[self.given, np.arange(len(self.given))] -= 1
        by_pair = Outcomes(self.kind[self.table], self.possible).matrix(excess * self.weight)
        owned = (meetings.responses.index[self.first], np.arange(len(self.first)))
        shape = (len(meetings.responses), len(self.first))
        response = sparse.csr_array((np.ones(len(self.first)), owned), shape)
        of_thresholds = response @ (by_pair @ sparse.csr_array(self.thresholds))
        return sparse.hstack([scores[:, : self.locations], of_thresholds], format="csr")

    def _extremes(self) -> tuple[Bools, Bools]:
        """Who always took the same end of what each sum allowed, and who ever had a choice."""
        raters = self.model.meetings.raters
        lowest = self.possible.argmax(1)
        highest = lowest + self.possible.sum(1) - 1
        kind = self.kind.take(self.table)
        above, below = (
            sum_by(self.table, differs, len(self.kind))
            for differs in (self.given > lowest.take(kind), self.given < highest.take(kind))
        )
        rose = sum_by(self.own, above, raters) + sum_by(self.other, below, raters) > 0
        fell = sum_by(self.own, below, raters) + sum_by(self.other, above, raters) > 0
        return rose != fell, rose | fell
