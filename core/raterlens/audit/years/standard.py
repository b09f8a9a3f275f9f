"""How far the standard moved between two administrations, and the cohort apart from that."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import ceil

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from raterlens.audit.results import Results
from raterlens.audit.years.pairing import FEWEST_COMMON, Administration, pair, shared_codes
from raterlens.audit.years.passing import pass_rates
from raterlens.errors import InputError
from raterlens.numerics.arrays import Bools, Floats, Ints, compact, mean_by, ratio, sum_by
from raterlens.operations.candidates import mark_range
from raterlens.ratings import Ratings
from raterlens.wording import counted, listed

_PRECISION = 0.1
"""In standard deviations of the scores: how closely a shift should be known, at 95%."""
_ENOUGH_TO_PLAN_BY = 30
_MOST_MARKS = 12
_OTHER_SCALE = 1.5
"""An inferred scale may lack an end that nobody used. One this much longer is another scale."""


class Standard:
    """The figures of a comparison that need no analysis of either year; see `Comparison`."""

    def __init__(self, earlier: Ratings, later: Ratings, common: Iterable[str] | bool) -> None:
        self._then, self._now = (
            Administration.of(earlier, "earlier"),
            Administration.of(later, "later"),
        )
        items = shared_codes(self._then.ratings, self._now.ratings, "task", "criterion")
        _require_same_scales(self._then.ratings, self._now.ratings, items)
        self._item = items[0][self._then.cells.starts], items[1][self._now.cells.starts]
        self._pairs = pair(self._then, self._now, common)
        self._gap = self._now.score[self._pairs.now] - self._then.score[self._pairs.then]
        self._gaps = self._now.by_response(self._gap, self._pairs.now)
        self.common = len(self._gaps)
        whole = _paired(self._gaps, np.zeros(self.common, dtype=np.intp), 1).iloc[0]
        self.shift, self.shift_se = float(whole["shift"]), float(whole["shift_se"])
        self.shift_low, self.shift_high = float(whole["shift_low"]), float(whole["shift_high"])
        response = self._now.codes("response")
        self._is_new: Bools = self._now.is_candidates & ~np.isin(
            response, response[self._pairs.now]
        )
        self._is_new &= ~np.isin(response, response[self._pairs.copied])
        self.change, change_se = self._change()
        self.cohort, self.cohort_se = (
            self.change - self.shift,
            float(np.hypot(change_se, self.shift_se)),
        )
        self.change_low, self.change_high = (self.change + z * change_se for z in (-1.96, 1.96))
        reach = float(np.hypot(1.96 * change_se, self.shift_high - self.shift))
        self.cohort_low, self.cohort_high = self.cohort - reach, self.cohort + reach
        self.notes = [*self._pairs.notes, *self._notes()]

    def _change(self) -> tuple[float, float]:
        """How much higher the new responses score than the earlier ones, on the same items."""
        (old, new), items = self._item, max(item.max() for item in self._item) + 1
        usual = mean_by(old, self._then.score, items, self._then.is_candidates * 1.0)
        is_new = self._is_new & np.isfinite(usual[new])
        if not is_new.any():
            return np.nan, np.nan
        is_old = self._then.is_candidates & np.isin(old, new[is_new])
        then = self._then.by_response((self._then.score - usual[old])[is_old], is_old)
        now = self._now.by_response((self._now.score - usual[new])[is_new], is_new)
        variance = sum(ratio(scores.var(), len(scores) - 1) for scores in (then, now))
        return float(now.mean() - then.mean()), float(np.sqrt(variance))

    @cached_property
    def criteria(self) -> pd.DataFrame:
        """For each criterion, the `common` responses and the `shift`, with error and interval."""
        names = self._now.ratings.criterion.labels
        response, criterion = (
            self._now.codes(f)[self._pairs.now] for f in ("response", "criterion")
        )
        cases, case = compact(response * len(names) + criterion)
        table = _paired(mean_by(case, self._gap, 0), cases % len(names), len(names))
        return table.set_axis(names.rename("criterion")).query("common > 0")

    @cached_property
    def to_add(self) -> int:
        """How many more old responses, scored again, would fix the shift to a tenth of an SD."""
        then, item = self._then, self._item[0]
        centred = then.score - mean_by(item, then.score, 0)[item]
        variance = then.by_response(centred, np.arange(len(item))).var()
        share = then.error_share() + self._now.error_share()
        if self.common >= _ENOUGH_TO_PLAN_BY and variance > 0:
            share = self._gaps.var(ddof=1) / variance
        return max(ceil(share * (1.96 / _PRECISION) ** 2), FEWEST_COMMON, self.common) - self.common

    def pass_rates(self, mark: float | None = None) -> pd.DataFrame:
        """The shares that pass at this `mark`, a final score, or at each point of the scale.

        `pass_unmoved` is the share of the new responses that would pass under the earlier
        standard, and `pass_effect` is `pass_now` less that. Both years take the later rule.
        """
        return pass_rates(*self._finals, self._marks(mark), self._final_shifts)

    @property
    def final_shift(self) -> float:
        """The shift in a new candidate's final score, which is what a pass mark applies to."""
        return float(self._final_shifts[0])

    def _results_of(self, year: Administration, cells: Bools) -> Results:
        papers = year.papers(self._now.ratings.settings.finals)
        return Results(papers, year.ratings, year.cells.starts[cells])

    @cached_property
    def _new_results(self) -> Results:
        return self._results_of(self._now, self._is_new)

    @cached_property
    def _finals(self) -> tuple[Floats, Floats]:
        """The final scores of the earlier candidates, and of the new."""
        earlier = self._results_of(self._then, self._then.is_candidates)
        return earlier.as_read(), self._new_results.as_read()

    @cached_property
    def _final_shifts(self) -> Floats:
        """`final_shift` and its interval's ends: each item's shift, times its worth in a result.

        An item with too few old responses takes the overall shift. Each old response's term is its
        influence on that sum, plus the sum: simply its gap in final score, if all have every item.
        """
        items, item = self._item[1].max() + 1, self._item[1][self._pairs.now]
        worth = sum_by(self._item[1][self._is_new], self._new_results.worth, items)
        if not self.common or not worth.any():
            return np.full(3, np.nan)
        count, shift = sum_by(item, None, items), mean_by(item, self._gap, items)
        is_known = count >= FEWEST_COMMON
        influence = (self._gap - shift[item]) * (worth * is_known)[item] * self.common / count[item]
        terms = sum_by(compact(self._now.codes("response")[self._pairs.now])[1], influence, 0)
        terms += worth[is_known] @ shift[is_known] + worth[~is_known].sum() * self._gaps
        whole = _paired(terms, np.zeros(self.common, dtype=np.intp), 1)
        return whole[["shift", "shift_low", "shift_high"]].to_numpy().ravel()

    @cached_property
    def _mark_range(self) -> tuple[float, float]:
        return mark_range(self._now.source)

    def _marks(self, mark: float | None) -> Floats:
        (low, high), (scale, *others) = self._mark_range, self._now.ratings.scales
        if mark is None:
            is_short = not others and scale.points <= _MOST_MARKS
            points = scale.low + scale.step * np.arange(1.0, scale.points * is_short)
            return (points * (high / scale.high if scale.high else 1)).round(9)
        if not isinstance(mark, int | float | np.number) or not low <= mark <= high:
            raise InputError(f"The pass mark must be a final score, from {low:g} to {high:g}.")
        return np.array([float(mark)])

    def _notes(self) -> Iterator[str]:
        now, is_shared = self._now.ratings, np.isin(self._item[1], self._item[0])
        if not is_shared.all():
            row = self._now.cells.starts[~is_shared][np.unique(self._item[1][~is_shared], True)[1]]
            names = (
                now.task.labels[now.task.codes[row]]
                + " "
                + now.criterion.labels[now.criterion.codes[row]]
            )
            lacking = listed(name.strip() or "the unnamed score" for name in names)
            yield (
                f"The earlier ratings lack {lacking}, "
                "so those scores are in neither the shift nor the cohort's change."
            )
        for name, year in (("earlier", self._then), ("later", self._now)):
            if keyed := len(np.unique(year.codes("response")[~year.is_candidates])):
                yield (
                    f"The cohort's change and the pass rates leave out the {name} ratings' "
                    f"{counted(keyed, 'validity response')}."
                )
        if not self._is_new.any():
            yield "The later ratings have no new responses, so there is no cohort to compare."
        is_old = np.isin(self._now.cells.index, self._pairs.now)
        share = np.isin(now.rater.codes, now.rater.codes[is_old]).mean()
        if self.common and share < 1 / 2:
            yield (
                f"Those who scored the old responses again gave only {share:.0%} of the later "
                "ratings. The shift is theirs, and may not be the whole pool's."
            )


def _paired(gaps: Floats, group: Ints, groups: int) -> pd.DataFrame:
    """Each group's mean paired difference with Student's interval, as in NAEP's trend scoring."""
    count = sum_by(group, None, groups)
    mean = np.where(count >= FEWEST_COMMON, mean_by(group, gaps, groups), np.nan)
    se = np.sqrt(ratio(sum_by(group, (gaps - mean[group]) ** 2, groups), count * (count - 1)))
    reach = se * stdtrit((count - 1).clip(1), 0.975)
    columns = {"common": count.astype(int), "shift": mean, "shift_se": se}
    return pd.DataFrame(columns | {"shift_low": mean - reach, "shift_high": mean + reach})


def _require_same_scales(earlier: Ratings, later: Ratings, items: tuple[Ints, Ints]) -> None:
    then, now = (
        pd.DataFrame({"item": item, "scale": ratings.scale}).drop_duplicates()
        for ratings, item in zip((earlier, later), items, strict=True)
    )
    for _, first, second in then.merge(now, on="item").itertuples(index=False):
        old, new = earlier.scales[first], later.scales[second]
        shorter, longer = sorted((old.span, new.span))
        if old.grades != new.grades or longer > _OTHER_SCALE * shorter:
            raise InputError(
                f"The earlier scores run {old}, and the later {new}, so they cannot be compared. "
                "If the scale is the same, state it when reading both."
            )
