"""Cells of a score column to scores on their scales, with a reason for each that is none."""

from dataclasses import dataclass

import numpy as np

from raterlens.arrays import Bools, Floats, Ints, compact, sum_by
from raterlens.errors import InputError
from raterlens.ratings import Scale
from raterlens.reading import scales
from raterlens.reading.ledger import Ledger, Reason
from raterlens.reading.scales import StatedScale, Tally
from raterlens.reading.table import Column
from raterlens.reading.wording import listed

_NO_SCORE = (".", "-", "--", "\u2013", "\u2014", "?", "na", "n/a", "#n/a", "nan", "null", "missing")


@dataclass(frozen=True)
class Scores:
    score: Floats
    scale: Ints
    scales: list[Scale]


def spoken_counts(column: Column) -> Ints:
    """How many cells hold each value, leaving out blanks and marks for "no score"."""
    return column.counts * ~_says_no_score(column)


def unordered_grades(columns: list[Column], stated: StatedScale | None) -> InputError | None:
    """The refusal for scores whose order is not known; None if there are no columns."""
    if not columns:
        return None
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
    distinct, value = np.unique(np.nan_to_num(numbers), return_inverse=True)
    # From here on, work is done once for each score that occurs on each item.
    keys, cell = compact(item * len(distinct) + value[column.codes])
    cell_item, cell_score = keys // len(distinct), distinct[keys % len(distinct)]
    starts = np.flatnonzero(np.diff(cell_item, prepend=-1))
    parts = [slice(a, b) for a, b in zip(starts, [*starts[1:], len(keys)], strict=True)]
    given, judged = (
        sum_by(cell, rows, len(keys)) for rows in (ledger.kept, ledger.kept & ~resolved)
    )
    tallies = [_tally(cell_score[p], judged[p] if judged[p].any() else given[p]) for p in parts]
    found, member, codes = _scales(tallies, stated)
    fault, position = np.zeros(len(keys), dtype=np.int8), np.zeros(len(keys), dtype=np.intp)
    for part, which, missing in zip(parts, member, codes, strict=True):
        fault[part] = _faults(cell_score[part], found[which], missing, stated)
        cell_score[part], position[part] = scales.snapped(cell_score[part], found[which]), which
    if stated and judged[fault > 0].sum() > judged.sum() / 2:
        raise unordered_grades([column], stated) or AssertionError
    if fault.any():
        faults = fault[cell]
        ledger.set_aside(faults == 3, Reason.MISSING_CODE, column)
        ledger.set_aside((faults == 2) | ((faults == 1) & ~resolved), Reason.OFF_SCALE, column)
    return Scores(cell_score[cell], position[cell], found)


def read_keys(column: Column, scores: Scores, stated: StatedScale | None) -> Floats:
    """True scores. A missing code in their column marks an ordinary paper."""
    keys = (stated.numbers(column) if stated else column.numbers)[column.codes]
    low, high = np.array([(s.low, s.high) for s in scores.scales])[scores.scale].T
    coded = np.isin(keys, scales.CODES) & ((keys < low) | (keys > 1.5 * high))
    return np.where(coded, np.nan, keys)


def _tally(scores: Floats, counts: Floats) -> Tally:
    return Tally(scores, counts)[counts > 0]


def _scales(
    tallies: list[Tally], stated: StatedScale | None
) -> tuple[list[Scale], Ints, list[Floats]]:
    if stated:
        codes = np.setdiff1d(scales.CODES, stated.points)
        return [stated.scale], np.zeros(len(tallies), dtype=np.intp), [codes] * len(tallies)
    cleaned, missing = scales.without_codes(tallies)
    return *scales.share_scales(cleaned), missing


def _faults(scores: Floats, scale: Scale, missing: Floats, stated: StatedScale | None) -> Ints:
    """0 for a point of the scale, 1 between points, 2 out of range, 3 for a missing code."""
    fits = stated.allows(scores) if stated else scales.on_scale(scores, scale)
    fault = np.where(scales.within(scores, scale), ~fits, 2)
    return np.where(np.isin(scores, missing), 3, fault)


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
        raise unordered_grades([column], stated) or AssertionError
    ledger.set_aside(column.blanks[column.codes], Reason.BLANK_SCORE)
    ledger.set_aside((unread & _says_no_score(column))[column.codes], Reason.MISSING_CODE, column)
    ledger.set_aside(unread[column.codes], Reason.NOT_A_SCORE, column)
