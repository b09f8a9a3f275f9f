"""The default fit's second stage: difficulties, and a free-form distribution of ability.

No response gets a measure fitted to its own few scores. Each has a posterior on a grid, and
expected agreement and residuals are averaged over it.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy import sparse

from raterlens.numerics.arrays import Floats, Ints, compact, ratio, sum_by
from raterlens.numerics.groups import Groups, pairs_among
from raterlens.numerics.matrices import Matrix, packed, scaled_rows
from raterlens.numerics.solving import System
from raterlens.rasch.answers import answer_posteriors
from raterlens.rasch.curves import Curves
from raterlens.rasch.fit import Fit, Measures, dot_products, residual_terms, slots_of_categories
from raterlens.rasch.model import Model, category_chances, moments
from raterlens.rasch.pairwise import PRIOR_PRECISION, estimate_pairwise
from raterlens.rasch.rated import Rated

_MOST_NODES, _WIDEST = 121, 0.75
"""Of the grid of abilities: its nodes, and the logits between two."""
_MOST_ROUNDS = 40
_FEW_DIFFICULTIES = 6
_FEW_READERS = 6
"""For more readers of one cell, a product of matrices is quicker than taking them in pairs."""
_REWEIGHTINGS = 12
"""In each round. The first starts from a guess and has twice as many; an only one, four times."""
_TOLERANCE = 0.005
"""In logits: a difficulty that moves less than this changes no expected share visibly."""


class MarginalFit(Fit):
    def __init__(self, model: Model) -> None:
        self.model = model
        estimate = estimate_pairwise(model)
        self.parameters, self._raters = estimate.parameters.copy(), estimate.raters
        # One rater's scores on one response share an impression, so they count for less than
        # their number. Taken as independent they would make every ability look too certain.
        self._worth = 1 / estimate.design_effect
        self._responses = model.meetings.responses
        self._units = len(model.of_unit["rater"])
        self._rated = Rated(model.meetings)
        self._unit_totals = sum_by(model.unit, model.category, self._units)
        self._difficulties = slice(model.span["task"].start, model.span["criterion"].stop)
        self._grid = self._choose_grid()
        is_estimated = self._estimate()
        self._work, is_settled = self._pieces_of_work()
        self.converged = estimate.converged and is_estimated and is_settled

    def _choose_grid(self) -> Floats:
        """Nodes past every threshold, about as close as a typical posterior is wide."""
        model = self.model
        log_weights = model.log_weights(self.parameters)
        steps = -np.diff(log_weights, axis=0)[model.exists[model.of_unit["owner"]].T[1:]]
        low, middle, high = np.quantile(steps, [0.01, 0.5, 0.99]) + np.array([-3.5, 0, 3.5])
        variance = moments(category_chances(log_weights, middle)[0])[1].mean()
        spacing = min(
            _WIDEST, 1.25 / np.sqrt(self._worth * variance * np.median(self._responses.sizes))
        )
        return np.linspace(low, high, min(int((high - low) / spacing) + 2, _MOST_NODES))

    def _estimate(self) -> bool:
        """Whether the fit converged, alternating the weights with steps for the difficulties."""
        grid = self._grid
        weights = np.exp(-8 * ((grid - grid.mean()) / np.ptp(grid)) ** 2).astype(np.float32)
        totals = self._worth * self._responses.total(self.model.category)
        single_item = self.model.meetings.ratings.items == 1
        previous, pace = np.zeros_like(self.parameters[self._difficulties]), 1.0
        for round_ in range(_MOST_ROUNDS):
            self._curves = Curves(self.model.log_weights(self.parameters), grid)
            lost = self._rated.by_response(self._curves.log_totals(self._worth))
            sweeps = _REWEIGHTINGS * (4 if single_item else 1 if round_ else 2)
            self._reweigh(_likelihood(totals, self._curves, lost), weights, sweeps)
            if single_item:
                return True
            step = self._difficulty_step()
            # With scales of very different lengths, full steps can swing to and fro for ever.
            pace /= 2 if step @ previous < -0.8 * previous @ previous else 1
            self.parameters[self._difficulties] += pace * step.clip(-1.5, 1.5)
            previous = step
            # A tenth of a standard error is as negligible, and thin data would creep on for ever.
            negligible = np.maximum(_TOLERANCE, 0.1 / np.sqrt(self._information.diagonal))
            if round_ and (np.abs(step) < negligible).all():
                return self._information.converged
        return False

    def _reweigh(self, likelihood: Floats, weights: Floats, sweeps: int) -> None:
        """EM on the nodes' weights, in place, and the responses' posteriors that follow."""
        for _ in range(sweeps):
            weights *= likelihood @ (1 / (weights @ likelihood)) / likelihood.shape[1]
            np.maximum(weights, 1e-9, out=weights)
        likelihood *= weights[:, None]
        likelihood /= likelihood.sum(0)
        self._posterior = np.ascontiguousarray(likelihood.T)
        self._weights = weights / weights.sum()

    def _difficulty_step(self) -> Floats:
        """A Newton step for the difficulties, with each facet's total held still.

        For information H, gradient g and constraints K, it is
        H^-1 g - H^-1 K' (K H^-1 K')^-1 K H^-1 g, and `along` is H^-1 K'.
        """
        design, transposed = self._design
        count, expected, information = self._expected_by_unit()
        gradient = transposed @ (expected - self._unit_totals)
        # What a response's own ability could explain tells nothing about difficulty.
        loads = packed(self._rated.by_response(scaled_rows(design, information / count)))
        spread = max(float(self._weights @ (self._grid - self.mean_ability) ** 2), 0.1)
        of_ability = loads @ np.full(loads.shape[1], 0.5) + 1 / (spread * self._worth)
        matrix = transposed @ scaled_rows(design, information)
        matrix = matrix - loads.T @ scaled_rows(loads, 1 / of_ability)
        self._information = System(matrix, PRIOR_PRECISION)
        gradient -= PRIOR_PRECISION * self.parameters[self._difficulties]
        # Lagrange's correction, which keeps the tasks and the criteria each centred on 0.
        along = np.column_stack([self._information.solve(facet) for facet in self._centred])
        self._centring = along, along @ np.linalg.pinv(self._centred @ along)
        return self._information.solve(gradient) - self._centring[1] @ (gradient @ along)

    def _expected_by_unit(self) -> Floats:
        """Each unit's number of ratings, their expected total, and its variance given ability."""
        seen, sums = self._rated.by_unit(self._posterior), np.empty((3, self._units))
        for units in self._curves.blocks(self._units):
            own = seen[units].astype(float)
            mean, variance = (np.einsum("uq,uq->u", own, m) for m in self._curves.moments(units))
            sums[:, units] = own.sum(1), mean, variance
        return sums

    @cached_property
    def _design(self) -> tuple[Matrix, Matrix]:
        """The maps from difficulties to units, and back; dense where they have few columns."""
        design = self.model.location_design[:, self._difficulties]
        held = design.toarray() if design.shape[1] <= _FEW_DIFFICULTIES else design
        return held, held.T

    @cached_property
    def _centred(self) -> Floats:
        """For tasks and for criteria, 1 at each difficulty whose total is not extreme."""
        model = self.model
        counts = sum_by(model.unit, None, self._units)
        most = counts * model.top[model.of_unit["owner"]]
        rose, fell = np.stack([self._unit_totals, most - self._unit_totals]) @ model.location_design
        centred = np.zeros((2, model.size))
        for row, facet in zip(centred, ("task", "criterion"), strict=True):
            row[model.span[facet]] = np.minimum(rose, fell)[model.span[facet]] > 0
        return centred[:, self._difficulties]

    @property
    def mean_ability(self) -> float:
        return float(self._weights @ self._grid)

    @cached_property
    def _abilities(self) -> tuple[Floats, Floats]:
        """Each response's posterior mean and variance."""
        # About the middle, where single precision is enough and spares a copy of the posterior.
        nodes = (self._grid - self.mean_ability).astype(np.float32)
        mean = (self._posterior @ nodes).astype(float)
        return mean + self.mean_ability, (self._posterior @ nodes**2 - mean**2).clip(0)

    @property
    def response_reliability(self) -> float:
        mean, variance = self._abilities
        return float(ratio(mean.var(), mean.var() + variance.mean()))

    def measures(self, facet: str) -> Measures:
        if facet == "rater":
            return self._raters
        elements = getattr(self.model.meetings.ratings, facet)
        present = compact(elements.codes)[0]
        measure, variance = np.full((2, elements.size), np.nan)
        extreme = np.zeros(elements.size, dtype=bool)
        if facet == "response":
            measure[present], variance[present] = self._abilities
        else:
            if self.model.meetings.ratings.items == 1:
                self._difficulty_step()  # for its information, which the fit had no need of
            position = self.model.span[facet].start - self._difficulties.start + present
            centred = self._information.variances() - np.einsum("df,df->d", *self._centring)
            measure[present] = self.parameters[self._difficulties][position]
            variance[present] = centred[position].clip(0) / self._worth
            extreme[present] = self._centred[:, position].sum(0) == 0
        group = np.zeros(elements.size, dtype=np.intp)
        return Measures(measure, np.sqrt(variance), extreme, group, facet != "response")

    def _terms(self) -> Iterator[tuple[Ints, sparse.csr_array, list[Floats]]]:
        """For blocks of the outcomes that occur: their units, responses and terms by node.

        An outcome is a unit with a category. A lone rating fits its own posterior, so counts as 0.
        """
        model, responses = self.model, self._responses
        keys, outcome = compact(model.unit * model.categories + model.category)
        counts = (responses.sizes > 1).astype(np.float32).take(responses.index)
        given = responses.incidence(outcome, len(keys), counts).T.tocsr()
        for block in self._curves.blocks(len(keys)):
            unit, category = np.divmod(keys[block], model.categories)
            yield unit, given[block], residual_terms(self._curves.gap_moments(unit, category))

    @cached_property
    def _unit_residuals(self) -> Floats:
        totals = np.zeros((6, self._units))
        for unit, given, terms in self._terms():
            seen = (given @ self._posterior).astype(float)
            for total, term in zip(totals, terms, strict=True):
                np.add.at(total, unit, np.einsum("oq,oq->o", term, seen))
        return totals

    def _response_residuals(self) -> Floats:
        totals = np.zeros((6, len(self._responses)))
        for _, given, terms in self._terms():
            responses, row = compact(given.indices)
            own = sparse.csc_array((given.data, row, given.indptr), (len(responses), len(terms[0])))
            posterior = self._posterior[responses].astype(float)
            totals[:, responses] += [np.einsum("rq,rq->r", own @ t, posterior) for t in terms]
        return totals

    @cached_property
    def _misfit(self) -> tuple[float, float]:
        """The whole pool's infit and outfit. Above 1, responses differ by criterion."""
        count, squared, variance, standardised, *_ = self._unit_residuals.sum(1)
        return max(float(squared / variance), 1e-9), max(float(standardised / count), 1e-9)

    def residuals(self, facet: str) -> Floats:
        elements = getattr(self.model.meetings.ratings, facet)
        if facet == "response":
            element, terms = elements.codes[self._responses.starts], self._response_residuals()
        else:
            element, terms = self.model.of_unit[facet], self._unit_residuals
        totals = np.array([sum_by(element, term, elements.size) for term in terms])
        # An essay that is better in one criterion misfits for all its readers: not their fault.
        totals[[1, 3]] /= np.array(self._misfit)[:, None]
        return totals

    def _pieces_of_work(self) -> tuple[tuple[Groups, Floats, Curves], bool]:
        """What readers agree on, with its posteriors and curves; and whether those settled."""
        model = self.model
        answers = model.meetings.read_together
        if len(answers) == len(self._responses) and not self._mixes_scales:
            return (self._responses, self._posterior, self._curves), True
        # An answer has fewer scores than a script, so a wider posterior and less overlap.
        scores = np.median(answers.sizes) / np.median(self._responses.sizes)
        nodes = slice(None, None, max(int(min(scores**-0.5, _WIDEST / np.diff(self._grid)[0])), 1))
        worth = max(self._worth, len(answers) / len(model.meetings.cells))
        rated = answers.incidence(model.unit, self._units, np.ones(len(model.unit), np.float32))
        curves = Curves(self._curves.log_weights, self._grid[nodes])
        totals = worth * answers.total(model.category)
        likelihood = _likelihood(totals, curves, rated @ curves.log_totals(worth)).T.copy()
        question = model.meetings.ratings.item[answers.starts]
        posteriors, is_settled = answer_posteriors(likelihood, question)
        return (answers, posteriors, curves), is_settled

    @property
    def _mixes_scales(self) -> bool:
        """Whether tasks' ranges differ, and so need different spreads of ability in logits."""
        ratings = self.model.meetings.ratings
        return ratings.task.size > 1 and len(ratings.scales) > 1

    def chances_of_agreeing(self, rows: Ints) -> Floats:
        work, posteriors, curves = self._work
        unit, size = self.model.unit.take(rows), rows.shape[1]
        piece = work.index.take(rows[:, 0])
        if size > _FEW_READERS or self._slots is not None:
            return dot_products(self._profiles(unit, posteriors[piece], curves))
        first, second = (unit.take(side, axis=1) for side in pairs_among(size))
        posterior = posteriors.take(piece.repeat(first.shape[1]), axis=0)
        return curves.agreement(first.ravel(), second.ravel(), posterior).reshape(first.shape)

    @cached_property
    def _slots(self) -> Ints | None:
        """`slots_of_categories`, or None if two ratings of a cell agree where categories do."""
        if self.model.owner is not self.model.meetings.ratings.rater or self.model.used.all():
            return None
        return slots_of_categories(self.model)

    def _profiles(self, unit: Ints, posterior: Floats, curves: Curves) -> Floats:
        """A vector for each rating in a block of cells. A dot product is a chance of agreeing."""
        units, position = compact(unit.ravel())
        chances = curves.chances(units).transpose(1, 0, 2).clip(1e-7).astype(np.float32, order="C")
        if self._slots is not None:
            owner = self.model.of_unit["owner"][units]
            row, category = np.nonzero(self.model.exists[owner])
            placed = np.zeros((len(units), len(self.model.values), len(curves.grid)), np.float32)
            placed[row, self._slots[owner[row], category]] = chances[row, category]
            chances = placed
        profiles = chances.take(position.reshape(unit.shape), axis=0)
        profiles *= np.sqrt(posterior)[:, None, None, :]
        return profiles.reshape(*unit.shape, -1)


def _likelihood(totals: Floats, curves: Curves, lost: Floats) -> Floats:
    """Nodes by rows: exp(a row's total x the node - its `lost` there), scaled to peak at 1."""
    # With the long axis last, every sum and maximum over the nodes is several times quicker.
    logs = np.outer(curves.grid.astype(np.float32), totals.astype(np.float32))
    for rows in curves.blocks(len(totals)):
        logs[:, rows] -= lost[rows].T
    logs -= logs.max(0)
    # The floor keeps single precision out of its slow subnormal range.
    return np.exp(logs.clip(-30, 0, out=logs), out=logs)
