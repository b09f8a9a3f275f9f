"""Candidates' final scores under the programme's rule, as read or had others read some cells."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.numerics.arrays import Bools, Floats, Ints, ratio
from raterlens.operations.finals import Papers
from raterlens.operations.settling import Settling
from raterlens.ratings import Ratings, ReadType
from raterlens.verdicts.evidence import times


class Results:
    """The results that rest on some cells, each given as one of the `rows` of the ratings.

    A pass mark applies to all of a candidate's work, so their other cells keep their final scores.
    Validity papers give no result, nor does a candidate whose other work is missing or unsettled.
    Discrepant reads of these cells are combined as if close: to drop them would bias a pass rate.
    """

    def __init__(self, papers: Papers, ratings: Ratings, rows: Ints) -> None:
        self._papers = papers
        cell = _find_cells(papers, ratings, rows)
        self._counts: Bools = cell >= 0
        self._cell = cell[self._counts]
        self._paper = papers.counted.papers.index[self._cell]
        self._candidate = papers.by_candidate.index[self._paper]

    def as_read(self) -> Floats:
        """Each result, in the terms of a pass mark, from the reads that were made."""
        return self._final(self._papers.settling) if len(self._cell) else np.zeros(0)

    def if_read_by(self, *reads: Ratings) -> Floats:
        """Each result if the cells had only these reads, each of which has a rating a cell."""
        if not len(self._cell):
            return np.zeros(0)
        counted = self._papers.counted
        others = counted.rows.assign(cell=counted.cells.index)
        rows = pd.concat([others[~others["cell"].isin(self._cell)], *map(self._as_rows, reads)])
        rule = replace(counted.rule, engine="counts")
        rows = rows.sort_values("cell", kind="stable")
        return self._final(Settling(replace(counted, rows=rows, rule=rule)))

    def _as_rows(self, read: Ratings) -> pd.DataFrame:
        """The read's ratings as rows of `Counted`, with their `cell`."""
        counted, read = self._papers.counted, read.take(self._counts)
        return counted.rows.iloc[counted.cells.starts[self._cell]].assign(
            rater=counted.labels["rater"].get_indexer(read.rater.labels)[read.rater.codes],
            score=read.score,
            kind=read.read_type,
            time=times(read),
            cell=self._cell,
        )

    def _final(self, settling: Settling) -> Floats:
        finals = self._of_everyone(settling.provisional[self._cell])[self._has_result]
        return finals[np.isfinite(finals)]

    @cached_property
    def worth(self) -> Floats:
        """For each cell, what one point more on it adds to the mean result, before rounding."""
        papers, worth = self._papers, np.zeros(len(self._counts))
        if len(self._cell):
            of_paper = (papers.share * papers.unit / papers.weight)[self._paper]
            points = ratio(of_paper * papers.counted.weight[self._cell], self._has_result.sum())
            worth[self._counts] = np.where(self._has_result[self._candidate], points, 0)
        return worth

    @cached_property
    def _has_result(self) -> Bools:
        has_result = np.isfinite(self._of_everyone(np.zeros(len(self._cell))))
        counting = self._candidate[self._papers.task_weight[self._paper] > 0]
        return has_result & (np.bincount(counting, minlength=len(has_result)) > 0)

    def _of_everyone(self, scores: Floats) -> Floats:
        """Each cell's score is entered as its only read, for `Papers` to weigh, round and add."""
        counted, values = self._papers.counted, self._papers.settling.value.copy()
        values[self._cell] = scores
        reads = counted.rows.iloc[counted.cells.starts].assign(score=values, kind=ReadType.FIRST)
        # Codes have their score already, so a cell that is still blank must stay so.
        once = replace(counted, rows=reads, rule=replace(counted.rule, code_score=None))
        return Papers(once).outcomes(None)["final"].to_numpy()


def _find_cells(papers: Papers, ratings: Ratings, rows: Ints) -> Ints:
    """The cell of each of these rows among those that count, or -1."""
    counted, names = papers.counted, papers.counted.labels["criterion"]
    own = counted.papers.index * len(names) + counted["criterion"][counted.cells.starts]
    criterion = names.get_indexer(ratings.criterion.labels)[ratings.criterion.codes[rows]]
    return pd.Index(own).get_indexer(pd.Index(papers.find(ratings, rows) * len(names) + criterion))
