"""Which units rated which responses, as a map in both directions."""

from functools import cached_property

import numpy as np
from scipy import sparse

from raterlens.agreement.meetings import Meetings
from raterlens.numerics.arrays import Floats, Ints, compact, sum_by
from raterlens.numerics.matrices import Matrix, from_sorted


class Rated:
    """The responses-by-units counts, as a product through the distinct sets of units in a read.

    Most reads cover all their rater's criteria, so a sum over those is made once for them all.
    """

    def __init__(self, meetings: Meetings) -> None:
        unit, units = meetings.units[0], len(meetings.units[1])
        of_rating, first, _ = meetings.reads
        if of_rating is None:
            ones = np.ones(len(unit), dtype=np.float32)
            self._factors = [meetings.responses.incidence(unit, units, ones)]
            return
        sets, own_set = compact(_sets_of_units(meetings, of_rating))
        example = np.empty(len(sets), dtype=np.intp)
        example[own_set] = np.arange(len(own_set))
        rows = np.flatnonzero((example.take(own_set) == np.arange(len(own_set))).take(of_rating))
        rows = rows[np.argsort(own_set[of_rating[rows]], kind="stable")]
        self._factors = [
            _counts(own_set[of_rating[rows]], unit[rows], len(sets), units),
            _counts(meetings.responses.index[first], own_set, len(meetings.responses), len(sets)),
        ]

    def by_response(self, by_unit: Matrix) -> Matrix:
        """Each response's total of the rows of its ratings' units."""
        for factor in self._factors:
            by_unit = factor @ by_unit
        return by_unit

    def by_unit(self, by_response: Floats) -> Floats:
        """Each unit's total of the rows of the responses that it rated."""
        for factor in self._transposed:
            by_response = factor @ by_response
        return by_response

    @cached_property
    def _transposed(self) -> list[sparse.csc_array]:
        return [factor.T for factor in reversed(self._factors)]


def _sets_of_units(meetings: Meetings, of_rating: Ints) -> Ints:
    """A key for each read: that of its rater and task if it has all their units, else its own."""
    (unit, unit_rater, _), first, task = meetings.units, meetings.reads[1], meetings.ratings.task
    keys, whole = compact(meetings.rater[first] * task.size + task.codes[first])
    owner = np.empty(len(unit_rater), dtype=np.intp)
    owner[unit] = whole.take(of_rating)
    is_whole = sum_by(of_rating, None, 0) == sum_by(owner, None, 0).take(whole)
    # Where a facet is ignored a read can hold one unit twice, and its size proves nothing.
    return np.where(is_whole & (meetings.own is None), whole, len(keys) + np.arange(len(whole)))


def _counts(row: Ints, column: Ints, rows: int, columns: int) -> sparse.csr_array:
    return from_sorted(row, column, np.ones(len(row), dtype=np.float32), (rows, columns))
