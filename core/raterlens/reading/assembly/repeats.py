"""One rater, the same circumstances, more than one row: which ratings stand, in what order."""

import numpy as np

from raterlens.arrays import Bools, Ints, compact
from raterlens.reading.assembly.ledger import Ledger, Reason
from raterlens.reading.layouts.sheet import ORIGIN
from raterlens.reading.table import Column, combined
from raterlens.reading.times import Times
from raterlens.reading.wording import counted


def settle_repeats(
    case: Ints,
    occasion: Ints,
    time: Times | None,
    exempt: Bools,
    score: Column,
    ledger: Ledger,
    unused: list[Column],
) -> tuple[Ints, Ints]:
    """The ratings that stand, sorted by `case`, and each one's number within its case.

    Within a case and occasion the latest rating stands, as do all that are `exempt`.
    """
    order = np.argsort(case, kind="stable")
    order = order if ledger.kept.all() else order[ledger.kept[order]]
    again = np.diff(case[order]) == 0
    if not again.any():
        return order, np.zeros(len(order), dtype=np.intp)
    crowded = np.r_[again, False] | np.r_[False, again]
    ratings = order[crowded]
    group = compact(combined(case[ratings], occasion[ratings]))[1]
    chronological = np.lexsort((_clock(time, ratings, group), group))
    ratings, group = ratings[chronological], group[chronological]
    order[crowded] = ratings
    _keep_latest(ratings[~exempt[ratings]], group[~exempt[ratings]], score, ledger, unused)
    order = order[ledger.kept[order]]
    position = np.arange(len(order))
    first = np.diff(case[order], prepend=-1) != 0
    return order, position - np.maximum.accumulate(position * first)


def _clock(time: Times | None, ratings: Ints, group: Ints) -> Ints:
    """Times as numbers; the same throughout a group that lacks one, so file order decides."""
    if time is None:
        return np.zeros_like(ratings)
    undated = np.isin(group, group[np.isnat(time[ratings])])
    return np.where(undated, 0, time[ratings].view(np.int64))


def _keep_latest(
    ratings: Ints, group: Ints, score: Column, ledger: Ledger, unused: list[Column]
) -> None:
    replaced = np.diff(group, append=-1) == 0
    if not replaced.any():
        return
    rows = ledger.rows(ratings)
    cells = (column.identities[rows] for column in ledger.table.columns if column.name != ORIGIN)
    content = combined(group, score.identities[ratings], *cells)
    copied = np.ones(len(rows), dtype=bool)
    copied[len(rows) - 1 - np.unique(content[::-1], return_index=True)[1]] = False
    for reason, chosen in ((Reason.DUPLICATE, copied), (Reason.SUPERSEDED, replaced)):
        marked = np.zeros_like(ledger.kept)
        marked[ratings[chosen]] = True
        ledger.set_aside(marked, reason)
    earlier = np.flatnonzero(replaced & ~copied)
    for column in unused:
        differ = column.identities[rows[earlier]] != column.identities[rows[earlier + 1]]
        if differ.sum() > len(earlier) / 2:
            ledger.notes.append(
                f'The column "{column.name}" tells {counted(differ.sum(), "repeat")} apart. If it '
                'marks different tasks or deliberate re-reads, name it "task" or "reading" '
                "to keep them all."
            )
