"""Each unit's chances of each category along a grid of abilities, as products of two tables.

At ability t a category's chance is in proportion to exp(w_k) exp(k t): a weight of the unit's
times a power of the node's. So sums over categories are matrix products, and no table of units by
categories by nodes is needed. Lest the powers overflow on a long scale, the grid is cut into
pieces, each with weights and powers taken about its own middle.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from raterlens.numerics.arrays import Floats, Ints, compact, mean_by
from raterlens.rasch.model import REACH, relative_weights

_ENTRIES_PER_BLOCK = 2**16
_LEAST_FACTOR, _LEAST_TOTAL = 1e-18, 1e-10
"""Two such factors multiply in single precision, and one is negligible in such a total."""


class Curves:
    def __init__(self, log_weights: Floats, grid: Floats) -> None:
        self.log_weights, self.grid = log_weights, grid
        (self._categories, units), category = log_weights.shape, np.arange(len(log_weights))
        self._piece = compact(((grid - grid[0]) * category[-1] / (2 * REACH)).astype(np.intp))[1]
        middle = mean_by(self._piece, grid, 0)
        weights, self._peak = relative_weights(
            log_weights[..., None] + np.outer(category, middle)[:, None]
        )
        self._weights = np.ascontiguousarray(weights.transpose(1, 2, 0)).reshape(units, -1)
        self._own_powers = np.exp(np.outer(category, grid - middle[self._piece]))
        is_within = self._piece == np.arange(len(middle))[:, None, None]
        self._powers = (is_within * self._own_powers).reshape(-1, len(grid))
        self._category = np.tile(category, len(middle))[:, None] * 1.0

    def blocks(self, rows: int) -> Iterator[slice]:
        """Slices of this many rows, each a cache's worth when it has a value for every node."""
        length = _ENTRIES_PER_BLOCK // len(self.grid)
        return (slice(first, first + length) for first in range(0, rows, length))

    def log_totals(self, worth: float) -> Floats:
        """Units by nodes: `worth` times the log of the chances' divisor, in single precision."""
        logs = np.empty((len(self._weights), len(self.grid)), dtype=np.float32)
        for units in self.blocks(len(logs)):
            totals = self._weights[units] @ self._powers
            logs[units] = worth * (np.log(totals) + self._peak[units].take(self._piece, axis=1))
        return logs

    def moments(self, units: slice) -> tuple[Floats, Floats]:
        """Units by nodes: the mean and the variance of the category."""
        total, mean, square = (
            self._weights[units] @ (self._category**power * self._powers) for power in range(3)
        )
        mean /= total
        return mean, (square / total - mean**2).clip(1e-12)

    def gap_moments(self, units: Ints, given: Ints) -> Iterator[Floats]:
        """Units by nodes: the expected first to fourth powers of the category less that given."""
        weights, gap = self._weights.take(units, axis=0), self._category.T - given[:, None]
        scale = 1 / (weights @ self._powers)
        for _ in range(4):
            weights *= gap
            yield (weights @ self._powers) * scale

    def chances(self, units: Ints) -> Floats:
        """Categories by units by nodes."""
        weights = self._weights.take(units, axis=0)
        by_piece = weights.reshape(len(units), -1, self._categories).transpose(2, 0, 1)
        chances = by_piece.take(self._piece, axis=2)
        chances *= self._own_powers[:, None]
        chances /= weights @ self._powers
        return chances

    def agreement(self, first: Ints, second: Ints, posterior: Floats) -> Floats:
        """For each two units and a posterior over the nodes, the chance of the same category."""
        weights, powers, squares = self._for_pairs
        own, other = weights.take(first, axis=0), weights.take(second, axis=0)
        totals = own @ powers
        totals *= other @ powers
        np.divide(posterior, totals, out=totals)
        own *= other
        return np.einsum("pk,pk->p", own, totals @ squares)

    @cached_property
    def _for_pairs(self) -> tuple[Floats, Floats, Floats]:
        """The weights, the powers and their squares, in single precision if its range suffices.

        Each node's powers peak at 1, which leaves the chances as they were.
        """
        weights, powers = self._weights, self._powers / self._powers.max(0)
        least = min((weights[units] @ powers).min() for units in self.blocks(len(weights)))
        if least > _LEAST_TOTAL:
            weights, powers = (v.clip(_LEAST_FACTOR).astype(np.float32) for v in (weights, powers))
        return weights, powers, np.ascontiguousarray(powers.T**2)
