"""One value per read: a rater's scores on one paper (a response to a task), taken together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raterlens.agreement.levels import Levels
from raterlens.agreement.meetings import Meetings
from raterlens.agreement.peers import peer_meetings
from raterlens.numerics.arrays import Floats, Ints, compact, mean_by, ratio, repeated, sum_by
from raterlens.numerics.groups import Groups
from raterlens.numerics.matrices import Gram
from raterlens.topics import Context, once


@dataclass(frozen=True, eq=False)
class Reads:
    """The reads, sorted by paper and then rater."""

    meetings: Meetings
    _of_rating: Ints | None
    """Each rating's read; None where every rating is a read of its own."""
    papers: Groups
    rater: Ints
    first_rating: Ints | slice
    """A rating of each read, for whatever its ratings have in common."""

    @classmethod
    def of(cls, meetings: Meetings) -> "Reads":
        of_rating, first, papers = meetings.reads
        return cls(meetings, of_rating, papers, meetings.rater[first], first)

    def __len__(self) -> int:
        return len(self.rater)

    @property
    def raters(self) -> int:
        return self.meetings.raters

    @property
    def of_rating(self) -> Ints | slice:
        """An index that spreads a value per read over its ratings."""
        return slice(None) if self._of_rating is None else self._of_rating

    @cached_property
    def response(self) -> Ints:
        return self.meetings.ratings.response.codes[self.first_rating]

    @cached_property
    def task(self) -> Ints:
        return self.meetings.ratings.task.codes[self.first_rating]

    @cached_property
    def scores(self) -> Floats:
        """How many scores each read holds."""
        if self._of_rating is None:
            return repeated(1.0, len(self))
        return sum_by(self._of_rating, None, len(self))

    @cached_property
    def by_rater(self) -> Floats:
        return sum_by(self.rater, None, self.raters)

    @cached_property
    def partners(self) -> Floats:
        if self._of_rating is None:
            return self.meetings.partners
        return self.papers.sizes[self.papers.index] - 1.0

    @cached_property
    def centred(self) -> Floats:
        """Each rating less its item's mean, so that an easy task is not taken for accord."""
        ratings = self.meetings.ratings
        return ratings.score - mean_by(ratings.item, ratings.score, ratings.items).take(
            ratings.item
        )

    @cached_property
    def value(self) -> Floats:
        """The read's total, centred, in points of one score."""
        return self.mean(self.centred)

    @cached_property
    def unit(self) -> Floats:
        """The length of each read's scale against the usual one, where tasks' scales differ."""
        ratings = self.meetings.ratings
        if len(ratings.scales) == 1:
            return repeated(1.0, len(self))
        by_task = mean_by(ratings.task.codes, ratings.span, ratings.task.size)
        return by_task[self.task] / ratings.span.mean()

    @cached_property
    def common(self) -> Floats:
        """`value` on the usual scale, so that a rater on a long scale does not look noisy."""
        return self.value if len(self.meetings.ratings.scales) == 1 else self.value / self.unit

    @cached_property
    def levels(self) -> Levels:
        """The raters' levels on the usual scale; `rater_unit` turns them into their own points."""
        return Levels(self.papers, self.rater, self.raters, self.common, self.response)

    @cached_property
    def rater_unit(self) -> Floats:
        return self.rater_mean(self.unit)

    @cached_property
    def score_sd(self) -> float:
        """The SD of single scores within an item, on the usual scale."""
        return float(np.sqrt(np.mean((self.centred / self.unit[self.of_rating]) ** 2)))

    def profile(self) -> Floats:
        """Each rating against the rest of its read: what the rater saw in this criterion."""
        return (self.centred - self.value[self.of_rating]) / self.unit[self.of_rating]

    @cached_property
    def gram(self) -> Gram:
        return Gram(self.papers, self.rater, self.raters)

    def standard_error(self, influence: Floats) -> Floats:
        """The error of each rater's total of `influence`, clustered by response."""
        if self.meetings.ratings.task.size == 1:
            return np.sqrt(sum_by(self.rater, influence**2, self.raters))
        totals = Groups.of(self.response).summed(self.rater, self.raters, influence)
        return np.sqrt(sum_by(totals.indices, totals.data**2, self.raters))

    def mean(self, per_rating: Floats) -> Floats:
        if self._of_rating is None:
            return per_rating
        return sum_by(self._of_rating, per_rating, len(self)) / self.scores

    def rater_mean(self, per_read: Floats) -> Floats:
        return ratio(sum_by(self.rater, per_read, self.raters), self.by_rater)

    def others_mean(self, per_read: Floats) -> Floats:
        return self.papers.others(per_read) / self.partners

    @cached_property
    def profiles(self) -> tuple[Floats, Floats] | None:
        """Reads by criteria: centred scores, and which were given. None if none is blank."""
        if self._of_rating is None:
            return None
        cells, own = self.meetings.cells, self.meetings.own
        paper = self.meetings.papers.index
        papers_of_cells = Groups.of(paper.take(cells.starts))
        if len(own or paper) == papers_of_cells.sizes @ self.papers.sizes:
            return None
        column = cells.index - papers_of_cells.starts[paper]
        width = int(column.max()) + 1
        filled, slot = compact(self._of_rating * width + column)
        scores, given = np.zeros((2, len(self) * width))
        scores[filled], given[filled] = mean_by(slot, self.centred, 0), 1
        return scores.reshape(-1, width), given.reshape(-1, width)


@once
def peer_reads(context: Context) -> Reads:
    """The reads of the work that peers share."""
    return Reads.of(peer_meetings(context).shared)
