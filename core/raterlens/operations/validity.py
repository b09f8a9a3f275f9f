"""Scores against the key, on validity papers: what agreement between raters cannot see."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.findings import Findings, figures
from raterlens.numerics.arrays import Floats, Ints, known_mean_by, mean_by, sum_by
from raterlens.numerics.groups import Groups
from raterlens.operations.counted import on_each_criterion
from raterlens.operations.pool_drift import MATTERS, PoolDrift, drift_sentence, find_drift
from raterlens.ratings import MINUTES_TO_CORRECT, Ratings
from raterlens.topics import Context, topic
from raterlens.verdicts.flags import wilson
from raterlens.wording import listed

_FEWEST_TO_DISPUTE = 5
_FACETS = ("response", "task", "criterion", "rater")
_MEASURES = ("reads", "exact", "adjacent", "bias")


@dataclass(frozen=True, eq=False, repr=False)
class Validity:
    """Scores against the key, by rater (`raters`), by paper (`papers`) and for the pool."""

    ratings: Ratings
    """Every independent rating of a validity paper, each time that it came round."""
    key: Floats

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
            np.abs(cells.mean(self.miss)) > MATTERS * ratings.score.std()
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
    def drift(self) -> PoolDrift | None:
        """How far the pool as a whole is, or was, from the key; None if it keeps to it."""
        return find_drift(self.ratings, self.miss)

    @cached_property
    def pool_drift(self) -> str:
        """`drift` as a sentence; empty if there is none."""
        return drift_sentence(self.drift) if self.drift else ""


@dataclass(frozen=True, eq=False)
class ValidityFindings(Findings):
    RATERS = SUMMARY = figures(*(f"validity_{name}" for name in _MEASURES))

    validity: Validity | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        keyed = self.validity
        return {"validity_raters": keyed.raters, "validity_papers": keyed.papers} if keyed else {}


@topic(ValidityFindings, "Checking the keys")
def validity(context: Context) -> ValidityFindings:
    """Each rater's and the pool's agreement with the key; nothing without validity papers."""
    ratings, rows = context.ratings, context.ratings.is_validity_read
    if ratings.true_score is None or not rows.any():
        return ValidityFindings()
    keyed = Validity(ratings.take(rows), ratings.true_score[rows])
    pool = keyed.by(np.zeros(len(keyed.key), dtype=np.intp), 1)
    found = ValidityFindings(
        keyed,
        raters={f"validity_{name}": keyed.raters[name].to_numpy() for name in _MEASURES},
        summary={f"validity_{name}": pool[name][0].item() for name in _MEASURES},
        notes=(*_notes(keyed), *_on_codes(keyed)),
    )
    return found.explain(
        found.raters,
        "Agreement with the key needs validity papers, on a scale with few enough points.",
    )


def uncorrected_codes(keyed: Validity) -> pd.DataFrame:
    """The condition codes on validity papers, less those that a score promptly put right."""
    ratings = keyed.ratings
    if (codes := ratings.keyed_codes).empty:
        return codes
    scores = pd.DataFrame({n: (f := getattr(ratings, n)).labels[f.codes] for n in _FACETS})
    codes = on_each_criterion(codes, scores).reset_index(names="number")
    pairs = codes.merge(scores.assign(scored=ratings.time), on=list(_FACETS))
    if ratings.time is not None:
        minutes = (pairs["scored"] - pairs["time"]).dt.total_seconds() / 60
        pairs = pairs[minutes.between(0, MINUTES_TO_CORRECT)]
    return codes.drop(index=pd.Index(pairs["number"]), columns="number")


def _on_codes(keyed: Validity) -> Iterator[str]:
    if len(codes := uncorrected_codes(keyed)):
        counts = codes.drop_duplicates(["response", "task", "rater"])["rater"].value_counts()
        yield (
            "Condition codes on validity papers are misses in the rolling rule, and are left out "
            "of agreement with the key. They were "
            f"given by {listed(f'{name} ({count:,})' for name, count in counts.items())}."
        )


def _notes(keyed: Validity) -> Iterator[str]:
    if keyed.pool_drift:
        yield keyed.pool_drift
    if len(disputed := keyed.papers.loc[keyed.papers["disputed"], "response"].unique()):
        yield (
            f"Most raters dispute the key of {listed(disputed)}, in the same direction. "
            "Check the key before holding it against anyone."
        )
