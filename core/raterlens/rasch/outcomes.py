"""Sums over outcomes: a row's kind, such as its rater and item, with one category."""

from functools import cached_property

import numpy as np
from scipy import sparse

from raterlens.numerics.arrays import Bools, Floats, Ints, sum_by
from raterlens.numerics.groups import Groups


class Outcomes:
    """Sums by outcome. The rows' kinds are fixed, so every step of a fit shares one pattern.

    `possible` is kinds by categories: whether a row of that kind can have that category.
    """

    def __init__(self, kind: Ints, possible: Bools) -> None:
        self._kind, self._possible = kind, possible

    @cached_property
    def _columns(self) -> Ints:
        outcomes = np.arange(self._possible.size, dtype=np.int32).reshape(self._possible.shape)
        return outcomes.take(self._kind, axis=0).ravel()

    def matrix(self, values: Floats, starts: Ints | None = None) -> sparse.csr_array:
        """Categories-by-rows values with a column for each outcome. `starts` merges rows."""
        categories, rows = values.shape
        bounds = np.arange(rows + 1) if starts is None else np.append(starts, rows)
        entries = values.T.ravel(), self._columns, (bounds * categories).astype(np.int32)
        return sparse.csr_array(entries, (len(bounds) - 1, self._possible.size))

    @cached_property
    def _batches(self) -> list[tuple[Ints, Ints, Bools]]:
        """Kinds that have equally many rows, those rows, and which two categories each can have."""
        order = np.argsort(self._kind, kind="stable")
        batches: list[tuple[Ints, Ints, Bools]] = []
        for block in Groups.of(self._kind.take(order)).blocks(smallest=1):
            rows = order.take(block)
            kinds = self._kind[rows[:, 0]]
            batches.append(
                (kinds, rows, self._possible[kinds, None] & self._possible[kinds, :, None])
            )
        return batches

    @cached_property
    def _entries(self) -> tuple[Ints, ...]:
        """The row and the column of each covariance, in the order of the batches."""
        kinds, _, both = zip(*self._batches, strict=True)
        place, *categories = np.nonzero(np.concatenate(both))
        first = np.concatenate(kinds)[place] * self._possible.shape[1]
        return tuple((first + category).astype(np.int32) for category in categories)

    def covariance(
        self, chances: Floats, weights: Floats | None = None
    ) -> tuple[Floats, sparse.coo_array]:
        """The expected count of each outcome, and the counts' block-diagonal covariance."""
        scaled = chances if weights is None else chances * np.sqrt(weights)
        products = []
        for _, rows, both in self._batches:
            own = scaled.take(rows, axis=1)
            products.append((own.transpose(1, 0, 2) @ own.transpose(1, 2, 0))[both])
        (row, column), entries, size = self._entries, -np.concatenate(products), self._possible.size
        # A row's chances add up to 1, so the products of one chance with each add up to itself.
        expected = -sum_by(row, entries, size)
        entries[row == column] += expected[row[row == column]]
        return expected, sparse.coo_array((entries, (row, column)), (size, size))
