"""Candidates' final scores under the programme's rule, as read or had others read some cells."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterlens.numerics.arrays import Bools, Floats, Ints, ratio
from raterlens.operations.finals import Papers
from raterlens.operations.settling import Settling
from raterlens.ratings import Ratings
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
        counted, sizes = self._papers.counted, self._papers.counted.cells.sizes.copy()
        sizes[self._cell] = len(reads)
        is_replaced = np.zeros(len(sizes), dtype=bool)
        is_replaced[self._cell] = True
        # Other cells keep their rows, and each of these repeats its first for every read.
        cell, starts = np.repeat(np.arange(len(sizes)), sizes), sizes.cumsum() - sizes
        turn = np.where(is_replaced[cell], 0, np.arange(len(cell)) - starts[cell])
        source = counted.cells.starts[cell] + turn
        rows = {name: counted[name].take(source) for name in counted.rows.columns}
        for place, read in enumerate(reads):
            for name, values in self._columns(read).items():
                rows[name][starts[self._cell] + place] = values[self._counts]
        rule = replace(counted.rule, engine="counts")
        return self._final(
            Settling(replace(counted, rows=pd.DataFrame(rows, copy=False), rule=rule))
        )

    def _columns(self, read: Ratings) -> dict[str, NDArray[Any]]:
        """The columns of `Counted` in which one read of a cell differs from another."""
        rater = self._papers.counted.labels["rater"].get_indexer(read.rater.labels)
        return {
            "rater": rater[read.rater.codes],
            "score": read.score,
            "kind": read.read_type,
            "time": times(read),
        }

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
        """Every candidate's final score, if the cells had these scores."""
        papers, values = self._papers, self._papers.settling.value.copy()
        values[self._cell] = scores
        return papers.outcome_from(papers.final_from(values))


def _find_cells(papers: Papers, ratings: Ratings, rows: Ints) -> Ints:
    """The cell of each of these rows among those that count, or -1."""
    counted, names = papers.counted, papers.counted.labels["criterion"]
    own = counted.papers.index * len(names) + counted["criterion"][counted.cells.starts]
    criterion = names.get_indexer(ratings.criterion.labels)[ratings.criterion.codes[rows]]
    return pd.Index(own).get_indexer(pd.Index(papers.find(ratings, rows) * len(names) + criterion))
