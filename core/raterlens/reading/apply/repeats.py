"""One rater, the same circumstances, more than one row: which ratings stand, in what order."""

import numpy as np
import pandas as pd

from raterlens.choices import ORIGIN
from raterlens.numerics.arrays import Bools, Ints, compact, repeated
from raterlens.numerics.groups import Groups
from raterlens.ratings import MINUTES_TO_CORRECT
from raterlens.reading.apply.cells import Cells
from raterlens.reading.apply.ledger import Ledger, Reason
from raterlens.reading.apply.scores import Scores
from raterlens.reading.table import Column, combined
from raterlens.reading.zones import Times
from raterlens.wording import counted


def settle_repeats(
    cells: Cells, occasion: Ints, time: Times | None, is_keyed: Bools, ledger: Ledger
) -> tuple[Ints, Ints]:
    """The ratings that stand, sorted by case, and each one's number within its case.

    Within a case and occasion the latest rating stands. A validity paper, which `is_keyed`
    marks, has an occasion each time that it comes round.
    """
    case, rater, score = cells.case, cells.facets["rater"].codes, cells.columns["score"]
    order = cells.order if ledger.kept.all() else cells.order[ledger.kept[cells.order]]
    if not cells.has_repeats or not (again := np.diff(case[order]) == 0).any():
        return order, repeated(0, len(order))
    order, crowded = order.copy(), np.r_[again, False] | np.r_[False, again]
    ratings = order[crowded]
    group = compact(combined(case[ratings], occasion[ratings]))[1]
    clock = _clock(time, ratings, group)
    chronological = np.lexsort((clock, group))
    ratings, group, clock = ratings[chronological], group[chronological], clock[chronological]
    order[crowded] = ratings
    # That a rater took a set again says nothing of their live papers.
    again = _comes_round_again(ratings, group, time, is_keyed, 2 * rater + cells.is_training, score)
    _keep_latest(ratings, Groups.of(group, again.cumsum()).index, clock, cells, ledger)
    order = order[ledger.kept[order]]
    position = np.arange(len(order))
    first = np.diff(case[order], prepend=-1) != 0
    return order, position - np.maximum.accumulate(position * first)


def standing_codes(
    cells: Cells,
    occasion: Ints,
    time: Times | None,
    scores: Scores,
    is_keyed: Bools,
    ledger: Ledger,
) -> Bools:
    """The condition codes that are their case and occasion's latest.

    A sure one replaces the earlier scores, but not on a keyed paper, which comes round again.
    """
    if not (coded := scores.coded).any():
        return coded
    case = pd.Index(combined(cells.case, occasion))
    ratings = np.flatnonzero(case.isin(case[coded]) & (coded | ledger.kept))
    group = compact(case.to_numpy()[ratings])[1]
    clock = _clock(time, ratings, group)
    order = np.lexsort((clock, group))
    ratings, group, clock = ratings[order], group[order], clock[order]
    latest = np.flatnonzero(np.diff(group, append=-1))[group]

    def among(chosen: Bools) -> Bools:
        return np.bincount(ratings[chosen], minlength=len(coded)) > 0

    is_replaced = scores.surely_coded[ratings[latest]] & ~is_keyed[ratings]
    ledger.set_aside(among(is_replaced & (clock < clock[latest])), Reason.SUPERSEDED)
    ledger.set_aside(among(is_replaced), Reason.REPLACED)
    return coded & among(latest == np.arange(len(latest)))


def _comes_round_again(
    ratings: Ints, group: Ints, time: Times | None, is_keyed: Bools, rater: Ints, score: Column
) -> Bools:
    """Whether each rating is a new read of a validity paper, and no copy or correction of the last.

    Where times cannot tell, one changed score shows that a rater's papers do come round. Without
    any, the repeats are copies; to drop only those that match would leave the misses.
    """
    repeats = (np.diff(group, prepend=-1) == 0) & is_keyed[ratings]
    differs = np.diff(score.identities[ratings], prepend=0) != 0
    gap = np.full(len(ratings), np.nan)
    if time is not None:
        stamps = time[ratings]
        gap[1:] = np.diff(stamps) / np.timedelta64(1, "m")
        # A date alone does not show that two rows are of one moment.
        gap[(gap == 0) & (stamps == stamps.astype("datetime64[D]"))] = np.nan
    is_unknown = repeats & np.isnan(gap)
    has_changes = np.isin(rater[ratings], rater[ratings[is_unknown & differs]])
    return np.where(is_unknown, has_changes, repeats & (gap > MINUTES_TO_CORRECT))


def _clock(time: Times | None, ratings: Ints, group: Ints) -> Ints:
    """Times as numbers; the same throughout a group that lacks one, so file order decides."""
    if time is None:
        return np.zeros_like(ratings)
    undated = np.isin(group, group[np.isnat(time[ratings])])
    return np.where(undated, 0, time[ratings].view(np.int64))


def _keep_latest(ratings: Ints, group: Ints, clock: Ints, cells: Cells, ledger: Ledger) -> None:
    replaced = np.diff(group, append=-1) == 0
    if not replaced.any():
        return
    rows = ledger.rows(ratings)
    others = {column: column.identities[rows] for column in cells.unused if column.name != ORIGIN}
    score, moment = cells.columns["score"].identities[ratings], pd.factorize(clock)[0]
    copied = pd.Index(combined(group, score, moment, *others.values())).duplicated("last")
    is_older = replaced & (np.diff(clock, append=0) > 0)
    reasons = {Reason.DUPLICATE: copied, Reason.SUPERSEDED: is_older, Reason.REPLACED: replaced}
    for reason, chosen in reasons.items():
        ledger.set_aside(np.bincount(ratings[chosen], minlength=len(ledger.kept)) > 0, reason)
    earlier = np.flatnonzero(replaced & ~copied)
    for column, own in others.items():
        if (differ := np.count_nonzero(own[earlier] != own[earlier + 1])) > len(earlier) / 2:
            ledger.notes.append(
                f'The column "{column.name}" tells {counted(int(differ), "repeat")} apart. If it '
                'marks different tasks or deliberate re-reads, name it "task" or "reading" '
                "to keep them all."
            )
