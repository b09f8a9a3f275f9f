"""How long raters take over a paper, from the gaps between their scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtr, ndtri

from raterlens.findings import Findings, figures
from raterlens.numerics.arrays import Floats, Ints, compact, ratio, sum_by
from raterlens.numerics.groups import Groups
from raterlens.ratings import Ratings, ReadType
from raterlens.topics import Context, once, topic
from raterlens.verdicts import messages
from raterlens.verdicts.flags import Flag, bar

_BREAK_SECONDS = 30 * 60
_HASTY = 1 / 3
_TOLERATED = 1 / 2
"""Shares of the pool's usual time."""
_SECONDS_TO_READ = 60
"""Gaps include waiting for work. In this long a paper may have been read, whatever others take."""


@dataclass(frozen=True, eq=False)
class Pace(Findings):
    RATERS = figures("pace")

    flags: tuple[Flag, ...] = ()


@topic(Pace, "Checking the times")
def pace(context: Context) -> Pace:
    """Each rater's seconds for a paper, with a flag or a note for those far quicker than others."""
    ratings = context.ratings
    if ratings.time is None:
        return Pace()
    times = reading_times(context)
    seconds = times.median_by(ratings.rater.codes, ratings.rater.size)
    fast = [] if ratings.settings.read.positions else list(_fast_readers(times, seconds))
    return Pace(
        tuple(flag for flag in fast if flag.size <= _SECONDS_TO_READ),
        raters={"pace": seconds},
        notes=tuple(flag.message for flag in fast if not flag.size <= _SECONDS_TO_READ),
    ).explain(("pace",), "Pace needs ratings stamped one by one, minutes apart.")


@once
def reading_times(context: Context) -> "ReadingTimes":
    """The ratings' `ReadingTimes`. A read that a filter leaves out still ends the gap before it."""
    ratings = context.ratings
    times = ReadingTimes.of(ratings.unselected)
    return times if ratings.whole is None else times.among(ratings)


@dataclass(frozen=True)
class ReadingTimes:
    """For each read whose time is known: a rating of it, and the seconds since the last one."""

    ratings: Ratings
    row: Ints
    seconds: Floats

    @classmethod
    def of(cls, ratings: Ratings) -> "ReadingTimes":
        if ratings.time is None:
            return cls(ratings, np.zeros(0, dtype=np.intp), np.zeros(0))
        is_read = (ratings.read_type != ReadType.RESOLVED) & ~ratings.is_engine[ratings.rater.codes]
        timed = np.flatnonzero(~np.isnat(ratings.time) & is_read)
        seconds = (ratings.time[timed] - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        order = np.argsort(seconds, kind="stable")
        narrow = ratings.rater.codes[timed[order]].astype(np.min_scalar_type(ratings.rater.size))
        order = order[np.argsort(narrow, kind="stable")]
        row, seconds = timed[order], seconds[order]
        reads = Groups.of(
            *(facet.codes[row] for facet in (ratings.rater, ratings.response, ratings.task))
        )
        last = reads.starts + reads.sizes - 1
        gap = np.diff(seconds[last])
        # A gap of 0 is a batch saved at once, which says nothing about reading.
        known = (np.diff(ratings.rater.codes[row[last]]) == 0) & (gap > 0) & (gap <= _BREAK_SECONDS)
        return cls(ratings, row[last][1:][known], gap[known])

    def among(self, selected: Ratings) -> "ReadingTimes":
        """The times of those reads that have a rating among these, which `select` chose."""
        keys, rows = np.unique(self._read_keys(selected), return_index=True)
        own = self._read_keys(self.ratings)[self.row]
        place = pd.Index(keys).get_indexer(pd.Index(own))
        return ReadingTimes(selected, rows[place[place >= 0]], self.seconds[place >= 0])

    def _read_keys(self, ratings: Ratings) -> Ints:
        """For each of these ratings a key of its read, in the codes of `self.ratings`."""
        key = ratings.reading * len(ReadType) + ratings.read_type
        for name in ("response", "task", "rater"):
            labels, own = getattr(self.ratings, name).labels, getattr(ratings, name)
            key = key * len(labels) + labels.get_indexer(own.labels)[own.codes]
        return key

    def median_by(self, code: Ints, size: int) -> Floats:
        """Given a code for each rating."""
        return _median_by(code[self.row], self.seconds, size)

    def against_pool(self) -> tuple[Floats, Floats]:
        """Each rater's median time as a share of the pool's on the same tasks, and its evidence."""
        raters, rater = self.ratings.rater.size, self.ratings.rater.codes[self.row]
        task = self.ratings.task.codes[self.row]
        # The middle rater's time, not the middle read's: a hasty rater makes many of the reads.
        cases, case = compact(task * raters + rater)
        usual = _median_by(
            cases // raters, _median_by(case, self.seconds, len(cases)), self.ratings.task.size
        )
        share = ratio(self.seconds, usual[task])
        slow, count = (sum_by(rater, v, raters).astype(int) for v in (share > _TOLERATED, None))
        return _median_by(rater, share, raters), -ndtri(
            bdtr(slow, count.clip(1), 0.5).clip(1e-300, 0.5)
        )


def _fast_readers(times: ReadingTimes, seconds: Floats) -> Iterator[Flag]:
    """A "hasty" flag for each rater who is far quicker than the pool."""
    ratings = times.ratings
    # A back-read or an adjudication is other work than a first read, and often quicker.
    is_blind = ratings.read_type[times.row] <= ReadType.SECOND
    times = ReadingTimes(ratings, times.row[is_blind], times.seconds[is_blind])
    if not len(times.row) or ratings.rater.size < 3:
        return
    share, evidence = times.against_pool()
    count = np.bincount(ratings.rater.codes[times.row], minlength=len(share))
    for rater in np.flatnonzero((share <= _HASTY) & (evidence >= bar(len(share), count))).tolist():
        name, own = ratings.rater.labels[rater], float(seconds[rater])
        timed = int(count[rater])
        message = messages.hasty(name, own, own / share[rater], timed)
        yield Flag(name, "hasty", own, "seconds", float(evidence[rater]), timed, message)


def _median_by(code: Ints, values: Floats, size: int) -> Floats:
    return pd.Series(values).groupby(code).median().reindex(range(size)).to_numpy()
