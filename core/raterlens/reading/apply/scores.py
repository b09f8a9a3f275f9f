"""Cells of scores to numbers on the plan's scales, with a reason for each that is none."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from raterlens.choices import Choices
from raterlens.errors import QuestionError
from raterlens.frames import blank
from raterlens.numerics.arrays import Bools, Floats, Ints, compact
from raterlens.ratings import ReadType, Scale
from raterlens.reading.apply.cells import Cells
from raterlens.reading.apply.ledger import Ledger, Reason, quoted_cells
from raterlens.reading.scales import grades, grids
from raterlens.reading.scales.grids import NEAR, PLENTY, StatedScale, is_code, overshoot
from raterlens.reading.scales.scoring import LONGEST_CODE, Scoring, numerals
from raterlens.reading.strings import matches
from raterlens.reading.table import Column, combined
from raterlens.reading.zones import Times
from raterlens.wording import counted, quoted

_NO_CONDITIONS = pd.DataFrame(
    columns=["response", "task", "criterion", "rater", "code"], dtype="str"
)


@dataclass(frozen=True)
class Scores:
    score: Floats
    scale: Ints
    scales: list[Scale]
    coded: Bools
    """The ratings that were set aside as condition codes."""
    surely_coded: Bools
    """Those whose code is stated or well known. Another word may only hold a place: "pending"."""


@dataclass(frozen=True)
class Entries:
    """A column that lists a value once for each item that has it, so each is judged only once."""

    column: Column
    item: Ints
    """For each entry, in rising order."""
    names: list[tuple[str, str]]
    """Each item's task and criterion; the column's name where there are no criteria."""

    @classmethod
    def of(cls, cells: Cells, role: str = "score") -> Self:
        task, criterion = cells.facets["task"], cells.facets["criterion"]
        column, size = cells.columns[role], len(cells.columns[role].values)
        keys, codes = compact((task.codes * criterion.size + criterion.codes) * size + column.codes)
        items, item = compact(keys // size)
        tasks = task.labels[items // criterion.size]
        criteria = [name or column.name for name in criterion.labels[items % criterion.size]]
        entries = Column(column.name, codes, column.values[keys % size])
        return cls(entries, item, list(zip(tasks, criteria, strict=True)))

    def counts(self, ratings: Bools) -> Ints:
        """How many of these ratings each entry has."""
        codes = self.column.codes
        return np.bincount(codes if ratings.all() else codes[ratings], minlength=len(self.item))

    def tallies(self, words: pd.Index, counts: Ints) -> defaultdict[int, Counter[str]]:
        """For each item, the `counts` of its entries by their `words`."""
        found, used = defaultdict[int, Counter[str]](Counter), counts > 0
        for item, word, count in zip(self.item[used], words[used], counts[used], strict=True):
            found[item][word] += int(count)
        return found


def read_scores(entries: Entries, unrounded: Bools, plan: Choices, ledger: Ledger) -> Scores:
    """Each rating's score and scale. The `unrounded` may lie between points or just past an end."""
    scoring, column, entry = Scoring.of(plan), entries.column, entries.column.codes
    numbers, spoken = numerals(column), scoring.is_spoken(column)
    score, past = np.empty((2, len(numbers)))
    fits, position = np.empty_like(spoken), np.empty(len(numbers), np.int32)
    scales: dict[Scale, int] = {}
    for rubric, own in _rubrics(entries, scoring, ledger).items():
        given = np.where(spoken[own], rubric.numbers(column.text[own], numbers[own]), np.nan)
        score[own], fits[own] = grids.snapped(given, rubric.scale), rubric.allows(given)
        past[own] = overshoot(given, rubric.scale)
        position[own] = scales.setdefault(rubric.scale, len(scales))
    none = np.zeros_like(ledger.kept)
    scores = Scores(score[entry], position[entry], list(scales), none, none)
    if fits.all():
        return scores
    is_missing = scoring.is_missing(column) | (spoken & is_code(numbers) & (past != 0))
    ledger.set_aside(column.blank_cells, Reason.BLANK_SCORE)
    ledger.set_aside(is_missing[entry], Reason.MISSING_CODE, column)
    is_between = ~fits & (past == 0) & np.isin(score, grids.listing(plan.between).numbers)
    stands = (fits | is_between)[entry] | (unrounded & (past <= NEAR)[entry])
    meant = ledger.kept & spoken[entry]
    _require_fit(entries, meant & ~unrounded, stands, scoring)
    unfit = entries.tallies(column.text, entries.counts(meant & ~stands))
    ledger.unfit |= {entries.names[item]: own for item, own in unfit.items()}
    coded = _set_aside_text(np.isnan(score), column, scoring, ledger)
    ledger.set_aside(~stands, Reason.OFF_SCALE, column)
    ledger.notes += _between_notes(column[ledger.kept & ~unrounded & is_between[entry]])
    return replace(scores, coded=coded, surely_coded=coded & scoring.is_condition(column)[entry])


def read_keys(column: Column, scores: Scores, scoring: Scoring) -> Floats:
    """True scores. A missing code in their column marks an ordinary paper."""
    numbers, spoken = numerals(column), scoring.is_spoken(column)
    table = []
    for scale in scores.scales:
        keys = StatedScale(scale).numbers(column.text, numbers)
        is_far = (keys < scale.low) | (overshoot(keys, scale) > NEAR)
        table.append(np.where(spoken & ~(is_code(keys) & is_far), keys, np.nan))
    return np.array(table)[scores.scale, column.codes]


def condition_codes(cells: Cells, time: Times | None, coded: Bools, scored: Bools) -> pd.DataFrame:
    """The `coded` ratings, but for those whose rater has a score for the same thing that stands."""
    if not len(rows := np.flatnonzero(coded)):
        return _NO_CONDITIONS.copy(deep=False)
    rows = rows[~pd.Index(cells.case[rows]).isin(cells.case[scored])]
    names = {role: facet.labels[facet.codes[rows]] for role, facet in cells.facets.items()}
    text = cells.columns["score"].text[cells.columns["score"].codes[rows]]
    code = grades.plain(text).map(grades.spellings(text))
    codes = pd.DataFrame(names | {"code": code}, dtype="str")
    return codes if time is None else codes.assign(time=time[rows])


def rulings(
    cells: Cells, time: Times | None, kind: Ints, coded: Bools, scored: Bools
) -> pd.DataFrame:
    """The `condition_codes` of those who knew the other reads, with each one's `read_type`."""
    later = {ReadType(own): kind == own for own in np.unique(kind[coded]) if own > ReadType.SECOND}
    parts = [
        condition_codes(cells, time, coded & own, scored & own).assign(read_type=why.name.lower())
        for why, own in later.items()
        if why < ReadType.PRACTICE
    ]
    return pd.concat(parts, ignore_index=True) if parts else blank()


def keyed_codes(cells: Cells, time: Times | None, coded: Bools, is_keyed: Bools) -> pd.DataFrame:
    """Every `coded` rating of a cell that has a key, or of the whole of a paper that has one."""
    if not (coded.any() and is_keyed.any()):
        return blank()
    criterion = cells.facets["criterion"]
    paper = combined(cells.facets["response"].codes, cells.facets["task"].codes)
    cell, is_whole = combined(paper, criterion.codes), (criterion.labels == "")[criterion.codes]
    has_key = np.isin(cell, cell[is_keyed]) | (is_whole & np.isin(paper, paper[is_keyed]))
    return condition_codes(cells, time, coded & has_key, np.zeros_like(coded)).drop(columns="code")


def _rubrics(entries: Entries, scoring: Scoring, ledger: Ledger) -> dict[StatedScale, Ints]:
    """The entries on each scale of the plan."""
    groups = defaultdict(list)
    for item, (task, criterion) in enumerate(entries.names):
        if (rubric := scoring.scale_of(task, criterion)) is None:
            message = f'The plan has no scale for "{task or criterion}".'
            raise QuestionError(message, "scales", about=task or criterion)
        groups[rubric].append(item)
    known = {name.casefold() for t, c in entries.names for name in (t, c, f"{t} / {c}")}
    if unknown := quoted(name for name in scoring.scales if name not in known):
        ledger.notes.append(f"No criterion or task is named {unknown}; its scale is unused.")
    return {rubric: np.flatnonzero(np.isin(entries.item, own)) for rubric, own in groups.items()}


def _require_fit(entries: Entries, meant: Bools, stands: Bools, scoring: Scoring) -> None:
    """One criterion that is on another scale must not vanish among those that fit."""
    counts = entries.counts(meant)
    is_off = grids.mostly(entries.item, entries.counts(meant & ~stands), counts, PLENTY // 2)
    if is_off.any() and (stated := scoring.scale_of(*entries.names[is_off.argmax()])):
        found = sorted(set(entries.column.text[is_off[entries.item] & (counts > 0)]))
        raise QuestionError(
            f"Most scores are not on the scale given ({stated.scale}). "
            f"The scores found are {quoted(found, 20)}.",
            "scale",
            found[:200],
        )


def _set_aside_text(unread: Bools, column: Column, scoring: Scoring, ledger: Ledger) -> Bools:
    """The ratings that are condition codes: the known ones, and any other short word.

    A grade with a sign, such as B+ among plain letters, is no mere text but a score off the scale.
    """
    unsigned = replace(column, values=column.text.str.rstrip("+-*\u2212 "))
    is_condition = scoring.is_condition(column)
    is_text = is_condition | (unread & ~scoring.is_grade(unsigned))
    is_word = matches(column.text, r"^\pL.*$") & (column.text.str.len() <= LONGEST_CODE)
    coded = ledger.kept & (is_condition | (is_text & is_word))[column.codes]
    ledger.set_aside(is_text[column.codes], Reason.NOT_A_SCORE, column)
    return coded


def _between_notes(kept: Column) -> list[str]:
    note = (
        f"Kept {counted(len(kept.codes), 'rating')} between the points of the scale "
        f"({quoted_cells(kept)}), too few to make its step finer. Figures that count in points use "
        "the nearest; state the scale to decide otherwise."
    )
    return [note] if len(kept.codes) else []
