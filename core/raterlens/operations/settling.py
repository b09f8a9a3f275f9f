"""Which reads make each cell's final score, under the programme's rule.

Reads are compared by *part*: the cells of a paper that the same people scored, or a single cell
where the tolerance is on each criterion. Nearly always a part is a whole paper.
"""

from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterlens.numerics.arrays import Bools, Floats, Ints, ratio, sum_by
from raterlens.numerics.groups import Groups
from raterlens.operations.counted import OVERRIDING, Counted
from raterlens.ratings import ReadType

SLACK = 1e-9
"""Sums of decimal scores that should be equal differ by less than this."""
_SHARE_OF_RANGE = 0.2
"""What adjacent scores are on a scale of 1 to 6, the commonest rule in essay scoring."""


class Source(IntEnum):
    """Where a final score came from, or why there is none. A paper takes its cells' highest."""

    ONE_READ = 0
    ENGINE = 1
    CLOSE_READS = 2
    SEVERAL_READS = 3
    MIDDLE_OF_THREE = 4
    THIRD_READ = 5
    BACK_READ = 6
    ADJUDICATION = 7
    RESOLVED = 8
    CONDITION_CODE = 9
    INCOMPLETE = 10
    DISPUTED_CODE = 11
    DISCREPANT = 12

    @property
    def words(self) -> str:
        return self.name.lower().replace("back_", "back-").replace("_", " ")


def default_tolerance(span: Floats, step: Floats, criteria: Floats | Ints) -> Floats:
    """The widest gap at which two scores, or totals of several criteria, are close.

    It is a fifth of the range in whole steps, and a step more for a total, since each of its
    scores was rounded. It is never over half the range: a pass and a fail are not close.
    """
    steps = ratio(span, step)
    allowed = np.fmax(np.floor(_SHARE_OF_RANGE * steps + 0.5 + SLACK), 1) + (criteria > 1)
    allowed = np.fmin(allowed, np.floor(steps / 2 + SLACK))
    return np.where(np.isnan(step), _SHARE_OF_RANGE * span, allowed * step)


def highest(group: Ints, values: NDArray[Any], chosen: Bools, size: int) -> Floats:
    """Each group's highest chosen value; minus infinity if it has none."""
    found = np.full(size, -np.inf)
    np.maximum.at(found, group[chosen], values[chosen].astype(float))
    return found


class Settling:
    """Each row's `share` of its cell's score, and each cell's `source` and `value`."""

    def __init__(self, counted: Counted) -> None:
        self.counted, self.rule, self.cells = counted, counted.rule, counted.cells
        self.is_score = np.isfinite(counted["score"])
        self.rank = pd.Index(OVERRIDING, dtype=int).get_indexer(pd.Index(counted["kind"])) + 1
        # Where times cannot tell, a score is taken to be later than a code of the same rank.
        last = self._last(self.cells.index, self.rank, self.rank > 0)
        self.overrides = last & (self.is_score | ~self._in_cell(last & self.is_score))
        self._find_readers()
        self._find_parts()
        self._find_third_reads()

    def _last(self, group: Ints, rank: Ints | Bools, chosen: Bools) -> Bools:
        """The chosen rows of each group's highest rank and, among those, of its latest time."""
        for key in (rank, self.counted["time"].astype(float)):
            chosen = chosen & (key == highest(group, key, chosen, len(group))[group])
        return chosen

    def _find_readers(self) -> None:
        """Those whose blind scores count. Between a code and a score, the majority decides."""
        counted, cells = self.counted, self.cells
        has_person = cells.total(counted.is_blind & ~counted.is_engine)[cells.index] > 0
        reads = counted.is_blind & (
            ~counted.is_engine | ~has_person | (self.rule.engine == "counts")
        )
        scores, codes = cells.total(reads & self.is_score), cells.total(reads & ~self.is_score)
        self.is_coded, self.is_disputed = codes > scores, (codes == scores) & (codes > 0)
        self.is_reader = reads & self.is_score & ~self.is_coded[cells.index]
        self._reads_code = reads & ~self.is_score
        self.readers = cells.total(self.is_reader)
        self.checks = (
            (counted.is_blind & ~reads & self.is_score & (self.readers == 1)[cells.index])
            if self.rule.engine == "checks"
            else np.zeros(len(counted), dtype=bool)
        )

    def _find_parts(self) -> None:
        """Each cell's and row's part, and for each row its read's total over that part."""
        counted, cells = self.counted, self.cells
        self.cell_part: Ints = np.arange(len(cells))
        self.weight: Floats = np.ones(len(cells))
        read = counted["rater"] * (len(OVERRIDING) + 1) + self.rank
        if self.rule.tolerance_on == "total":
            takes_part = self.is_reader | self.checks | self.overrides
            people = np.add.reduceat(pd.util.hash_array(read + 1) * takes_part, cells.starts)
            self.cell_part = _numbered(counted.papers.index, pd.factorize(people)[0])
            self.weight = counted.weight
        self.part, self.parts = self.cell_part[cells.index], int(self.cell_part.max()) + 1
        self.criteria = sum_by(self.cell_part, None, self.parts)
        own = _numbered(self.part, read)
        self.points = self.weight[cells.index] * np.nan_to_num(counted["score"])
        self.total = sum_by(own, self.points, 0)[own]

    def _find_third_reads(self) -> None:
        """Unlabelled third reads: the last of three, where most shared work has two readers."""
        counted, readers = self.counted, self.readers[self.cells.index]
        task = counted["task"]
        in_twos = sum_by(task, (readers == 2) / 2, 0) >= sum_by(task, (readers > 2) / 3, 0)
        self.among_three = self.is_reader & (readers == 3) & in_twos[task]
        last = self._last(self.part, counted["kind"] == ReadType.UNSTATED, self.among_three)
        rater = counted["rater"]
        is_one = self._top(rater, last) == -self._top(-rater, last)
        third = self.among_three & is_one & (rater == self._top(rater, last))
        pair = self.among_three & ~third
        self.is_third = third & (self._gap(pair) > self.tolerance[self.part] + SLACK)
        self.is_unordered = self.among_three & ~is_one

    def _top(self, values: NDArray[Any], chosen: Bools) -> Floats:
        """For each row, the highest value among its part's chosen rows."""
        return highest(self.part, values, chosen, self.parts)[self.part]

    def _gap(self, chosen: Bools) -> Floats:
        return self._top(self.total, chosen) + self._top(-self.total, chosen)

    def _in_cell(self, chosen: Bools) -> Bools:
        """For each row, whether its cell has a chosen row."""
        return self.cells.total(chosen)[self.cells.index] > 0

    @cached_property
    def tolerance(self) -> Floats:
        """For each part. What a further read leaves of a paper has the whole paper's."""
        own, papers = self._tolerance_of(self.cell_part), self.counted.papers
        is_read_again = (self.cells.total(self.overrides) > 0) | (self.readers > 2)
        if self.rule.tolerance_on == "total" and is_read_again.any():
            is_left = (papers.total(is_read_again) > 0)[papers.index] & ~is_read_again
            own[self.cell_part[is_left]] = self._tolerance_of(papers.index)[papers.index[is_left]]
        return own

    def _tolerance_of(self, group: Ints) -> Floats:
        """For each group of cells. One that is stated for the total is shared out by range."""
        counted, rule = self.counted, self.rule
        spans = self.weight * counted.of_scale("span")
        span = sum_by(group, spans, 0)
        if rule.tolerance is None:
            step = np.full(len(span), np.inf)
            with np.errstate(invalid="ignore"):
                np.minimum.at(step, group, self.weight * counted.of_scale("step"))
            return default_tolerance(span, step, sum_by(group, None, 0))
        if rule.tolerance_on == "criterion":
            return np.full(len(span), float(rule.tolerance))
        share = spans / counted.papers.total(spans)[counted.papers.index]
        return rule.tolerance * sum_by(group, share, 0)

    @cached_property
    def excess(self) -> Floats:
        """For each row, by how much its part's blind reads differ beyond the tolerance."""
        return self._gap(self.is_reader | self.checks) - self.tolerance[self.part] - SLACK

    @cached_property
    def decides(self) -> Bools:
        """The further reads that decide their cell."""
        overrides = self.overrides
        if self.rule.back_read == "settles":
            is_open = (self.excess > 0) & (self.readers <= 2)[self.cells.index]
            is_open |= (self.is_disputed | ((self.readers == 0) & ~self.is_coded))[self.cells.index]
            overrides = overrides & ((self.counted["kind"] != ReadType.BACKREAD) | is_open)
        return overrides | (self.is_third & ~self._in_cell(overrides))

    @cached_property
    def gives_code(self) -> Bools:
        """The code that decides a cell, or else its readers' codes."""
        ruling = self.decides & ~self.is_score
        return np.where(self._in_cell(ruling), ruling, self._reads_code)

    @cached_property
    def takes_middle(self) -> Bools:
        """Three reads that are not all close, of which none is known to be the third."""
        return self.is_unordered & (self.excess > 0)

    def _combined(self) -> Bools:
        """The blind reads that make the score where no further read decides."""
        readers, kind, time = self.is_reader, self.counted["kind"], self.counted["time"]
        keys: dict[str, tuple[NDArray[Any], ...]] = {
            "higher": (self.total,),
            "lower": (-self.total,),
            "first": (kind == ReadType.FIRST, kind != ReadType.SECOND, -time.astype(float)),
        }
        for key in keys.get(self.rule.combine, ()):
            readers = readers & (key >= self._top(key, readers) - SLACK)
        if not (three := self.takes_middle).any():
            return readers
        others = np.where(three, self._top(-self.total, three), 0)
        others -= np.where(three, self._top(self.total, three), 0)
        middle = sum_by(self.part, self.points * three, self.parts)[self.part] + others
        return np.where(three, np.isclose(self.total, middle), readers)

    def _beside_third(self, third: Floats) -> Floats:
        """The weights of the blind reads that are averaged with a third read of these weights."""
        kind = self.counted["kind"]
        stands = (kind == ReadType.RESOLVED) | (
            (kind == ReadType.BACKREAD) & (self.rule.back_read == "replaces")
        )
        others = self.is_reader & ~self.decides & ~self._in_cell(self.decides & stands)
        if self.rule.third_read != "nearest":
            return others * float(self.rule.third_read == "mean")
        nearness = -np.abs(self.total - sum_by(self.part, self.points * third, 0)[self.part])
        # Of two that are equally near, the candidate gets the higher.
        for key in (nearness, self.total):
            others = others & (key >= self._top(key, others) - SLACK)
        return self._shared_out(others)

    def _shared_out(self, weights: Floats | Bools) -> Floats:
        return np.nan_to_num(ratio(weights, self.cells.total(weights)[self.cells.index]))

    @cached_property
    def share(self) -> Floats:
        third = self._shared_out(self.decides)
        is_decided = self._in_cell(self.decides)
        weights = np.where(is_decided, third + self._beside_third(third), self._combined())
        return self._shared_out(weights)

    @cached_property
    def source(self) -> Ints:
        counted, cells = self.counted, self.cells
        decided_by = highest(cells.index, self.rank + 1, self.decides, len(cells))
        is_ruled_coded = cells.total(self.decides & ~self.is_score) > 0
        is_open = (self.excess[cells.starts] > 0) & (self.readers <= 2)
        cases = {
            Source.RESOLVED: decided_by == 4,
            Source.ADJUDICATION: decided_by == 3,
            Source.BACK_READ: decided_by == 2,
            Source.THIRD_READ: decided_by == 1,
            Source.CONDITION_CODE: self.is_coded,
            Source.DISPUTED_CODE: self.is_disputed,
            Source.DISCREPANT: is_open,
            Source.MIDDLE_OF_THREE: cells.total(self.takes_middle) > 0,
            Source.SEVERAL_READS: self.readers > 2,
            Source.CLOSE_READS: self.readers == 2,
            Source.ENGINE: cells.total(self.is_reader & counted.is_engine) > 0,
        }
        found = np.select(list(cases.values()), list(cases), Source.ONE_READ)
        return np.where(is_ruled_coded, Source.CONDITION_CODE, found)

    @cached_property
    def provisional(self) -> Floats:
        """Each cell's score, with discrepant reads combined as if they were close."""
        value = self.cells.total(self.share * np.nan_to_num(self.counted["score"]))
        coded = np.nan if self.rule.code_score is None else self.rule.code_score
        value[self.source == Source.CONDITION_CODE] = coded
        return np.where(self.source == Source.DISPUTED_CODE, np.nan, value)

    @cached_property
    def value(self) -> Floats:
        """Each cell's score; NaN while it is open."""
        return np.where(self.source == Source.DISCREPANT, np.nan, self.provisional)


def _numbered(first: Ints, second: Ints) -> Ints:
    """A number from 0 for each distinct pair."""
    key = first * (int(second.max()) + 1) + second
    # The keys are nearly in order, which a stable sort is quick to exploit.
    order, number = np.argsort(key, kind="stable"), np.empty(len(key), dtype=np.intp)
    number[order] = Groups.of(key.take(order)).index
    return number
