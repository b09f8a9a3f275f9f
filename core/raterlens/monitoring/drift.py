"""Raters whose level changed against their partners', when, and whether it has come back."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from raterlens.arrays import Bools, Floats, Ints, ratio, sum_by
from raterlens.monitoring import changes
from raterlens.monitoring.confined import ConfinedFlag
from raterlens.monitoring.effects import level_that_matters
from raterlens.monitoring.evidence import Flag, bar, in_points, in_words
from raterlens.reliability.reads import Reads

_TOLERATED = 0.1
"""In standard deviations of the scores: everybody's level wanders a little."""
_WIDER = 1.25
"""The best of many stretches overstates its size, so it must be larger than a level to matter."""
_MOSTLY = 2 / 3
_LOOKS = 5
"""A day's looks overlap so much that they count as a few independent ones."""


def drift_flags(reads: Reads, judged: Bools) -> Iterator[ConfinedFlag]:
    ratings = reads.meetings.ratings
    if ratings.time is None:
        return
    time = ratings.time[reads.first_rating]
    timed = np.flatnonzero(~np.isnat(time))
    order = timed[np.argsort(time[timed], kind="stable")]
    order = order[
        np.argsort(reads.rater[order].astype(np.min_scalar_type(reads.raters)), kind="stable")
    ]
    rater, level = reads.rater[order], np.nan_to_num(reads.levels.level)
    matters, shared = level_that_matters(reads), reads.meetings.shared_responses
    needed = bar(int(np.count_nonzero(shared)) * changes.STRETCHES * _LOOKS // 10, shared)
    # Ratings stamped all at once have no order to drift in.
    open_ = judged & (
        np.bincount(
            rater[1:][np.diff(time[order]) > np.timedelta64(0, "us")], minlength=reads.raters
        )
        > 1
    )
    adjusted = reads.common - level[reads.rater]
    while open_.any():
        gap = (adjusted - reads.others_mean(adjusted))[order] + level[rater]
        evidence, size = changes.scan(rater, gap, reads.raters, _TOLERATED * reads.score_sd)
        evidence /= _streakiness(rater, gap - level[rater], reads.raters)
        evidence[~open_ | (evidence < needed) | (np.abs(size) < _WIDER * matters)] = 0
        if not evidence.any():
            return
        worst = int(evidence.argmax())
        theirs = order[rater == worst]
        stretch = changes.locate(gap[rater == worst])
        open_[worst] = False
        if _rests_on_one_partner(reads, theirs[stretch.start : stretch.stop]):
            continue
        moments = [
            pd.Timestamp(t)
            for t in time[theirs[[stretch.start, min(stretch.stop, len(theirs) - 1)]]]
        ]
        flag = _flag(reads, worst, stretch, moments, float(evidence[worst]))
        yield ConfinedFlag(flag, abs(stretch.outside) < matters)
        # Their partners' gaps mirror the change, so take it out before looking again.
        adjusted[theirs] -= stretch.outside - level[worst]
        adjusted[theirs[stretch.start : stretch.stop]] -= stretch.inside - stretch.outside


def _streakiness(rater: Ints, gap: Floats, raters: int) -> float:
    """Papers from one batch or sitting err alike, which widens every standard error by this."""
    follows = rater[1:] == rater[:-1]
    lagged = ratio(
        sum_by(rater[1:], gap[1:] * gap[:-1] * follows, raters), sum_by(rater, gap**2, raters)
    )
    # The middle rater's, since a drift is itself a streak.
    usual = np.clip(pd.Series(lagged).median(), 0, 0.9) if np.isfinite(lagged).any() else 0
    return float(np.sqrt((1 + usual) / (1 - usual)))


def _rests_on_one_partner(reads: Reads, stretch: Ints) -> bool:
    """Then the scores cannot say which of the two changed."""
    beside = np.isin(reads.papers.index, reads.papers.index[stretch])
    beside[stretch] = False
    share = sum_by(reads.rater[beside], 1 / reads.partners[beside], 0) / len(stretch)
    return bool(share.max() > _MOSTLY)


def _flag(
    reads: Reads, rater: int, stretch: changes.Stretch, moments: list[pd.Timestamp], evidence: float
) -> Flag:
    name, (began, ended) = reads.meetings.ratings.rater.labels[rater], moments
    size = (stretch.inside - stretch.outside) * float(reads.rater_unit[rater])
    change, papers = (
        f"{in_points(size)} {'lower' if size < 0 else 'higher'}",
        stretch.stop - stretch.start,
    )
    if stretch.has_ended:
        message = (
            f"{name} scored {change} than at other times, against colleagues, from about "
            f"{in_words(began)} to {in_words(ended)} ({papers:,} shared responses), and has since "
            "come back; have that stretch read again."
        )
    else:
        message = (
            f"{name} has scored {change} than before, against colleagues, since about "
            f"{in_words(began)} ({papers:,} shared responses), and still does; go through the "
            "anchor papers together now."
        )
    return Flag(
        name,
        "drift",
        size,
        "points",
        evidence,
        papers,
        message,
        began=began,
        ended=ended if stretch.has_ended else None,
    )
