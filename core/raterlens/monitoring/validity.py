"""Scores against the key, on validity papers: what agreement between raters cannot see."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.arrays import Floats, Ints, compact, known_mean_by, mean_by, sum_by
from raterlens.findings import Findings, listed
from raterlens.groups import Groups
from raterlens.monitoring import changes
from raterlens.ratings import Ratings, ReadType
from raterlens.verdicts.flags import bar, in_points, in_words, wilson

_FEWEST_TO_DISPUTE = 5
_PERIODS = 40
_TOLERATED, _MATTERS = 0.1, 0.25
"""In standard deviations of the scores on validity papers."""


@dataclass(frozen=True, eq=False, repr=False)
class Validity:
    ratings: Ratings
    """Every independent rating of a validity paper, each time that it came round."""
    key: Floats

    @classmethod
    def of(cls, ratings: Ratings) -> "Validity | None":
        if ratings.true_score is None:
            return None
        keyed = np.isfinite(ratings.true_score) & (ratings.read_type <= ReadType.SECOND)
        return cls(ratings.take(keyed), ratings.true_score[keyed]) if keyed.any() else None

    @cached_property
    def miss(self) -> Floats:
        return self.ratings.score - self.key

    @cached_property
    def outcomes(self) -> dict[str, Floats]:
        """For each rating; agreement is NaN on a scale without categories."""
        steps = np.abs(self.miss / self.ratings.category_step).round(6)
        blank = 0 * steps
        return {
            "exact": blank + (steps == 0),
            "adjacent": blank + ((steps > 0) & (steps <= 1)),
            "high": (self.miss > 1e-9) * 1.0,
            "low": (self.miss < -1e-9) * 1.0,
            "bias": self.miss,
            "distance": np.abs(self.miss),
        }

    def by(self, code: Ints, size: int) -> dict[str, Floats | Ints]:
        """Reads, and the mean of each outcome, given a code for each rating."""
        means = {name: known_mean_by(code, values, size) for name, values in self.outcomes.items()}
        return {"reads": self.ratings.reads_by(code, size), **means}

    @cached_property
    def raters(self) -> pd.DataFrame:
        rater = self.ratings.rater
        return pd.DataFrame(self.by(rater.codes, rater.size), rater.labels.rename("rater"))

    @cached_property
    def papers(self) -> pd.DataFrame:
        """A row for each key. It is disputed if clearly most raters miss it in one direction."""
        ratings = self.ratings
        cells = Groups.of(ratings.response.codes, ratings.item)
        own = Groups.of(cells.index, ratings.rater.codes)
        cell = cells.index[own.starts]
        raters = sum_by(cell, None, 0)
        exact, high, low = (
            mean_by(cell, own.mean(self.outcomes[n]), 0) for n in ("exact", "high", "low")
        )
        # On a fine scale nobody hits the key, so there a miss must also be large.
        is_large = np.isfinite(exact) | (
            np.abs(cells.mean(self.miss)) > _MATTERS * ratings.score.std()
        )
        facets = {name: getattr(ratings, name) for name in ("response", "task", "criterion")}
        return pd.DataFrame(
            {
                **{name: f.labels[f.codes[cells.starts]] for name, f in facets.items()},
                "key": cells.mean(self.key),
                "raters": raters.astype(int),
                "mean": cells.mean(ratings.score),
                "exact": exact,
                "high": high,
                "low": low,
                "disputed": (wilson(np.maximum(high, low), raters)[0] > 0.5)
                & (raters >= _FEWEST_TO_DISPUTE)
                & is_large,
            }
        )

    @cached_property
    def pool_drift(self) -> str:
        """A sentence if the pool as a whole is, or was, away from the key; otherwise empty."""
        return self._change() or self._offset()

    def _offset(self) -> str:
        """The paper is the unit of evidence: a wrong key misleads all its readers alike."""
        sd, by_paper = (
            self.ratings.score.std(),
            Groups.of(self.ratings.response.codes).mean(self.miss),
        )
        if len(by_paper) < 5:
            return ""
        size = float(by_paper.mean())
        se = by_paper.std(ddof=1) / np.sqrt(len(by_paper))
        if abs(size) <= _MATTERS * sd or abs(size) - _TOLERATED * sd < 2.5 * se:
            return ""
        return (
            f"The pool scores {in_points(size)} {'below' if size < 0 else 'above'} the key on "
            f"{len(by_paper):,} validity papers; go through the anchor papers with everyone."
        )

    def _change(self) -> str:
        ratings = self.ratings
        if ratings.time is None or (timed := ~np.isnat(ratings.time)).sum() < 2:
            return ""
        time, paper, miss = ratings.time[timed], ratings.response.codes[timed], self.miss[timed]
        period = np.searchsorted(np.sort(time), time) * _PERIODS // len(time)
        keys, unit = compact(period * ratings.response.size + paper)
        means, sd = mean_by(unit, miss, 0), float(ratings.score.std())
        evidence, size = changes.scan(np.zeros(len(keys), dtype=np.intp), means, 1, _TOLERATED * sd)
        if evidence[0] < bar(changes.STRETCHES, len(keys)) or abs(size[0]) < _MATTERS * sd:
            return ""
        stretch = changes.locate(means)
        within = time[(unit >= stretch.start) & (unit < stretch.stop)]
        # Papers take turns, so make sure that the change is not one of papers, with one bad key.
        if len(np.unique(keys[stretch.start : stretch.stop] % ratings.response.size)) < 3:
            return ""
        began, side = (
            in_words(pd.Timestamp(within.min())),
            "below" if stretch.inside < 0 else "above",
        )
        if stretch.has_ended:
            return (
                f"The pool scored {in_points(stretch.inside)} {side} the key from about "
                f"{began} to {in_words(pd.Timestamp(within.max()))}, and has since come back."
            )
        return (
            f"The pool has scored {in_points(stretch.inside)} {side} the key since about "
            f"{began}; go through the anchor papers with everyone."
        )

    def findings(self) -> Findings:
        pool = self.by(np.zeros(len(self.key), dtype=np.intp), 1)
        shown = ("reads", "exact", "adjacent", "bias")
        found = Findings(
            {f"validity_{name}": self.raters[name].to_numpy() for name in shown},
            {f"validity_{name}": pool[name][0].item() for name in shown},
            notes=[self.pool_drift] if self.pool_drift else [],
        )
        if len(disputed := self.papers.loc[self.papers["disputed"], "response"].unique()):
            found.notes.append(
                f"Most raters dispute the key of {listed(disputed)}, in the same direction. "
                "Check the key before holding it against anyone."
            )
        return found.explain(
            found.raters,
            "Agreement with the key needs validity papers, on a scale with few enough points.",
        )
