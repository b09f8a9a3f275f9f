"""The running figures of a scoring programme, by rater, team, task, criterion or period.

Shares count pairs of scores, as the rater table does, so that one name has one figure.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings
from raterlens.agreement.peers import peer_meetings
from raterlens.errors import InputError, require_one_of
from raterlens.findings import Findings, table
from raterlens.numerics.arrays import Floats, Ints, known_mean_by, mean_by, ratio, sum_by
from raterlens.operations.validity import Validity, validity
from raterlens.ratings import MOST_CATEGORIES, Facet, Ratings
from raterlens.topics import Context, once, topic
from raterlens.verdicts.pace import ReadingTimes, reading_times

Breakdown = Literal["rater", "team", "task", "criterion", "pool"]
_COLUMNS = ("reads", "pace", "mean", "compared", "exact", "adjacent", "discrepant")
"""Those that every breakdown has."""
_PERIODS = ("1min", "5min", "15min", "30min", "1h", "2h", "4h", "1D", "7D", "28D", "364D")
_MOST_PERIODS = 24
"""Of those with ratings in them: nights and weekends do not count."""


@dataclass(frozen=True, eq=False)
class Daily(Findings):
    daily: pd.DataFrame = table(*_COLUMNS)


@topic(Daily)
def daily(context: Context) -> Daily:
    """The running figures, and the share of each score, for each rater."""
    return Daily(broken_down(context, "rater"))


@dataclass(frozen=True, eq=False)
class Trend(Findings):
    trend: pd.DataFrame = table(*_COLUMNS)


@topic(Trend)
def trend(context: Context) -> Trend:
    """The pool's running figures for each period, exported if the ratings have times."""
    if context.ratings.time is None:
        return Trend(is_exported=False)
    return Trend(trend_of(context, None))


def broken_down(context: Context, by: Breakdown) -> pd.DataFrame:
    """The running figures with a row for each rater, team, task or criterion, or the pool."""
    require_one_of("by", by, get_args(Breakdown))
    return context.remembered((daily, by), lambda: running_figures(context).daily(by))


@once
def trend_of(context: Context, rater: str | None) -> pd.DataFrame:
    """The running figures of a rater, or of the pool, with a row for each period."""
    return running_figures(context).trend(rater)


@once
def running_figures(context: Context) -> "RunningFigures":
    """What every breakdown of these ratings is made from."""
    ratings, keyed = context.ratings, validity(context).validity
    return RunningFigures(ratings, peer_meetings(context), reading_times(context), keyed)


@dataclass(frozen=True, eq=False)
class RunningFigures:
    ratings: Ratings
    meetings: Meetings
    times: ReadingTimes
    validity: Validity | None

    @cached_property
    def outcomes(self) -> dict[str, Floats]:
        """For each shared rating, the share of its partners at each distance, and the mean gap."""
        shared = self.meetings.shared
        ratings, partners = shared.ratings, shared.partners
        blank = 0 * ratings.category_step
        point = np.where(np.isnan(blank), 0, shared.point)
        exact, adjacent, high = np.zeros((3, len(point)))
        for other in np.unique(point):
            share = shared.partner_total((point == other) * 1.0) / partners
            exact += share * (point == other)
            adjacent += share * (np.abs(point - other) == 1)
            high += share * (point > other)
        shares = {
            "exact": exact,
            "adjacent": adjacent,
            "discrepant": 1 - exact - adjacent,
            "high": high,
            "low": 1 - exact - high,
        }
        gap = ratings.score - shared.partner_total(ratings.score) / partners
        return {name: blank + values.clip(0, 1) for name, values in shares.items()} | {"gap": gap}

    def _by(self, code_of: Callable[[Ratings], Ints], size: int) -> pd.DataFrame:
        """The figures, in the row that `code_of` gives each rating; row `size` is left out."""
        code, shared, rows = code_of(self.ratings), self.meetings.shared, size + 1
        compared = code_of(shared.ratings)
        own, kept = code < size, compared < size
        ratings, compared, partners = self.ratings.take(own), compared[kept], shared.partners[kept]
        outcomes = {name: values[kept] for name, values in self.outcomes.items()}
        gap = outcomes.pop("gap")
        found = {
            "reads": ratings.reads_by(code[own], rows),
            "pace": self.times.median_by(code, rows),
            "mean": known_mean_by(code[own], ratings.score, rows),
            "compared": shared.ratings.take(kept).reads_by(compared, rows),
            **{name: _known_mean(compared, v, partners, rows) for name, v in outcomes.items()},
            "gap": known_mean_by(compared, gap, rows),
        }
        if self.validity is not None:
            keyed = self.validity.by(code_of(self.validity.ratings), rows)
            found |= {f"validity_{name}": values for name, values in keyed.items()}
        return pd.DataFrame(found).iloc[:size]

    def daily(self, by: Breakdown) -> pd.DataFrame:
        def facet_of(ratings: Ratings) -> Facet:
            if by == "pool":
                return Facet(np.zeros(len(ratings), dtype=np.intp), pd.Index(["Everyone"]))
            if (facet := getattr(ratings, by)) is None:
                raise InputError("The ratings have no team column.")
            return facet

        facet = facet_of(self.ratings)

        def code_of(ratings: Ratings) -> Ints:
            # A facet that is ignored in comparisons cannot break them down.
            own = facet_of(ratings)
            return own.codes if own.size == facet.size else np.full(len(ratings), facet.size)

        found = pd.concat([self._by(code_of, facet.size), self._distribution(facet)], axis=1)
        return found.set_axis(facet.labels.rename(by))

    def _distribution(self, facet: Facet) -> pd.DataFrame:
        value, values = pd.factorize(self.ratings.score, sort=True)
        if len(values) > MOST_CATEGORIES:
            return pd.DataFrame(index=range(facet.size))
        counts = sum_by(facet.codes * len(values) + value, None, facet.size * len(values))
        counts = counts.reshape(facet.size, -1)
        return pd.DataFrame(
            ratio(counts, counts.sum(1, keepdims=True)), columns=[f"score {v:g}" for v in values]
        )

    @cached_property
    def _periods(self) -> pd.DatetimeIndex:
        """The starts of the periods that hold ratings."""
        times = pd.DatetimeIndex(
            pd.unique(self.ratings.time) if self.ratings.time is not None else []
        ).dropna()
        for length in _PERIODS:
            starts = times.floor(length).unique()
            if len(starts) <= _MOST_PERIODS:
                break
        return starts.sort_values()

    def trend(self, rater: str | None) -> pd.DataFrame:
        starts = self._periods

        def code_of(ratings: Ratings) -> Ints:
            if ratings.time is None:
                return np.full(len(ratings), len(starts))
            code, rows = np.full(len(ratings), len(starts)), ~np.isnat(ratings.time)
            if rater is not None:
                rows &= ratings.rater.codes == ratings.rater.labels.get_loc(rater)
            edges = starts.to_numpy(ratings.time.dtype).view(np.int64)
            code[rows] = np.searchsorted(edges, ratings.time[rows].view(np.int64), "right") - 1
            return code

        found = self._by(code_of, len(starts)).set_axis(starts.rename("period"))
        # The pool's scatter, since a period's few reads cannot give their own.
        gap = self.outcomes["gap"]
        found["gap_se"] = ratio(gap.std() if len(gap) else np.nan, np.sqrt(found["compared"]))
        compared = code_of(self.meetings.shared.ratings)
        found["distance"] = known_mean_by(compared, np.abs(gap), len(starts) + 1)[:-1]
        if rater is None:
            # Within the pool every gap has its mirror image.
            found = found.drop(columns=["gap", "gap_se", "high", "low"])
        return found[found["reads"] > 0]


def _known_mean(code: Ints, share: Floats, weight: Floats, size: int) -> Floats:
    is_known = np.isfinite(share)
    return mean_by(code, np.where(is_known, share, 0), size, weight * is_known)
