"""Cells of a score column to scores on their scales, with a reason for each that is none."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise
from typing import Self

import numpy as np

from raterlens.arrays import Bools, Floats, Ints, compact, sum_by
from raterlens.errors import InputError
from raterlens.ratings import Scale
from raterlens.reading import scales
from raterlens.reading.ledger import Ledger, Reason
from raterlens.reading.odd_scores import CODES, without_odd_scores
from raterlens.reading.scales import StatedScale, Tally
from raterlens.reading.table import Column
from raterlens.reading.wording import listed

_NO_SCORE = (".", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "missing")


@dataclass(frozen=True)
class Scores:
    score: Floats
    scale: Ints
    scales: list[Scale]


class _Fault(IntEnum):
    BETWEEN_POINTS = 1
    OUT_OF_RANGE = 2
    MISSING_CODE = 3


@dataclass(frozen=True)
class _ScoresByItem:
    """An entry for each score that occurs on each item, so that each is checked only once."""

    entry: Ints
    """Each rating's entry."""
    score: Floats
    parts: list[slice]
    """Each item's entries."""

    @classmethod
    def of(cls, item: Ints, numbers: Floats, codes: Ints) -> Self:
        distinct, value = np.unique(np.nan_to_num(numbers), return_inverse=True)
        keys, entry = compact(item * len(distinct) + value[codes])
        starts = np.flatnonzero(np.diff(keys // len(distinct), prepend=-1))
        parts = [slice(*ends) for ends in pairwise([*starts, len(keys)])]
        return cls(entry, distinct[keys % len(distinct)], parts)

    def count(self, ratings: Bools) -> Floats:
        return sum_by(self.entry, ratings, len(self.score))


def spoken_counts(column: Column) -> Ints:
    """How many cells hold each value, leaving out blanks and marks for "no score"."""
    return column.counts * ~_says_no_score(column)


def unordered_grades(columns: list[Column], stated: StatedScale | None) -> InputError:
    """The refusal for scores whose order is not known."""
    found = sorted({text for c in columns for text in c.text[spoken_counts(c) > 0]})
    if stated:
        return InputError(
            f"Most scores are not on the scale given ({stated.scale}). "
            f"The scores found are {listed(found, 20)}."
        )
    return InputError(
        f"The scores are words whose order is not known: {listed(found, 20)}. "
        "Give the scale, with every grade from the lowest to the highest."
    )


def read_scores(
    column: Column, item: Ints, resolved: Bools, stated: StatedScale | None, ledger: Ledger
) -> Scores:
    """Resolved scores are often averages: they neither shape a scale nor need be on its grid."""
    numbers = stated.numbers(column) if stated else column.numbers
    _set_aside_words(column, numbers, stated, ledger)
    ledger.require_some()
    items = _ScoresByItem.of(item, numbers, column.codes)
    given, judged = items.count(ledger.kept), items.count(ledger.kept & ~resolved)
    tallies = [
        _tally(items.score[p], judged[p] if judged[p].any() else given[p]) for p in items.parts
    ]
    found, member, codes = _scales(tallies, stated)
    fault, position = np.zeros((2, len(given)), dtype=np.intp)
    for part, which, missing in zip(items.parts, member, codes, strict=True):
        fault[part] = _faults(items.score[part], found[which], missing, stated)
        items.score[part], position[part] = scales.snapped(items.score[part], found[which]), which
    if stated and judged[fault > 0].sum() > judged.sum() / 2:
        raise unordered_grades([column], stated)
    if fault.any():
        _set_aside_faults(column, fault[items.entry], resolved, ledger)
    return Scores(items.score[items.entry], position[items.entry], found)


def read_keys(column: Column, scores: Scores, stated: StatedScale | None) -> Floats:
    """True scores. A missing code in their column marks an ordinary paper."""
    keys = (stated.numbers(column) if stated else column.numbers)[column.codes]
    low, high = np.array([(s.low, s.high) for s in scores.scales])[scores.scale].T
    coded = np.isin(keys, CODES) & ((keys < low) | (keys > 1.5 * high))
    return np.where(coded, np.nan, keys)


def _tally(scores: Floats, counts: Floats) -> Tally:
    return Tally(scores, counts)[counts > 0]


def _scales(
    tallies: list[Tally], stated: StatedScale | None
) -> tuple[list[Scale], Ints, list[Floats]]:
    if stated:
        codes = np.setdiff1d(CODES, stated.points)
        return [stated.scale], np.zeros(len(tallies), dtype=np.intp), [codes] * len(tallies)
    cleaned, missing = without_odd_scores(tallies)
    return *scales.share_scales(cleaned), missing


def _faults(scores: Floats, scale: Scale, missing: Floats, stated: StatedScale | None) -> Ints:
    """Each score's `_Fault`; 0 for a point of the scale."""
    fits = stated.allows(scores) if stated else scales.on_scale(scores, scale)
    return np.select(
        [np.isin(scores, missing), ~scales.within(scores, scale), ~fits],
        [_Fault.MISSING_CODE, _Fault.OUT_OF_RANGE, _Fault.BETWEEN_POINTS],
    )


def _set_aside_faults(column: Column, fault: Ints, resolved: Bools, ledger: Ledger) -> None:
    ledger.set_aside(fault == _Fault.MISSING_CODE, Reason.MISSING_CODE, column)
    averaged = resolved & (fault == _Fault.BETWEEN_POINTS)
    ledger.set_aside((fault > 0) & ~averaged, Reason.OFF_SCALE, column)


def _says_no_score(column: Column) -> Bools:
    if column.values.dtype.kind in "iuf":
        return np.zeros(len(column.values), dtype=bool)
    return column.text.str.lower().isin(_NO_SCORE)


def _set_aside_words(
    column: Column, numbers: Floats, stated: StatedScale | None, ledger: Ledger
) -> None:
    unread = np.isnan(numbers)
    if not unread.any():
        return
    spoken = spoken_counts(column)
    # "3+" and "B2" beside 3 are grades, and dropping them would bias the rest.
    graded = unread & np.asarray(column.text.str.fullmatch(r"\d+ ?[-+a-cA-C]|\d+ ?/ ?\d+"))
    many_graded = not stated and spoken[graded].sum() > max(1, spoken.sum() / 20)
    if spoken[unread].sum() > spoken.sum() / 2 or many_graded:
        raise unordered_grades([column], stated)
    ledger.set_aside(column.blanks[column.codes], Reason.BLANK_SCORE)
    ledger.set_aside((unread & _says_no_score(column))[column.codes], Reason.MISSING_CODE, column)
    ledger.set_aside(unread[column.codes], Reason.NOT_A_SCORE, column)
