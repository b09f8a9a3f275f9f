"""The stages of an analysis, what each needs of the data, and the work that they share."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens import columns
from raterlens.agreement.findings import category_agreement, variance_agreement
from raterlens.agreement.meetings import Meetings, independent_reads
from raterlens.agreement.observed import Comparisons, rater_comparisons
from raterlens.arrays import Bools, Floats, sum_by
from raterlens.description import describe
from raterlens.errors import NotEstimableError
from raterlens.findings import Findings, listed
from raterlens.monitoring.adjudicators import unlabelled_adjudicators
from raterlens.monitoring.evidence import Flag, statuses
from raterlens.monitoring.machines import machine_flags
from raterlens.monitoring.pace import Pace, fast_readers
from raterlens.monitoring.validity import Validity
from raterlens.monitoring.verdicts import can_be_judged, scoring_flags
from raterlens.rasch.findings import RASCH_FIGURES, fit_rasch, rasch_findings
from raterlens.rasch.report import RaschReport
from raterlens.ratings import MOST_CATEGORIES, Ratings
from raterlens.reliability.classical import Classical
from raterlens.reliability.pooled import Pooled
from raterlens.reliability.precision import RANKING, RELIABILITY, Precision
from raterlens.reliability.reads import Reads
from raterlens.reliability.retest import FEWEST_REREAD, retest_reliability
from raterlens.settings import Method, Settings

_CATEGORY_FIGURES = ("exact", "adjacent", "discrepant", "kappa", "qwk", "alpha_nominal")
_NO_PARTNER = "A rater who shares no independent read with a colleague cannot be compared."
_POSITIONS = (
    "The raters' columns are positions, such as first and second read, and not people. "
    "There are figures for the pool, but no verdicts on raters."
)


class Pipeline:
    def __init__(self, ratings: Ratings, settings: Settings) -> None:
        self.ratings, self.settings = ratings, settings
        peers = independent_reads(ratings, settings.ignore)
        self.meetings = Meetings(peers, settings.match)
        has_categories = np.isfinite(peers.category_step)
        self.categorical = (
            self.meetings
            if has_categories.all()
            else Meetings(peers.take(has_categories), settings.match)
        )
        self._positions = ratings.settings.read.positions
        self._fits: dict[Method, RaschReport | str] = {}

    def stages(self) -> list[tuple[str, Callable[[], Findings]]]:
        return [
            ("Finding who read what", self._description),
            ("Counting agreement", self._agreement),
            ("Fitting the Rasch model", self._rasch),
            ("Estimating reliability", self._reliability),
            ("Checking keys and times", self._keys_and_times),
            ("Weighing the evidence", self._verdicts),
        ]

    def withhold_personal_figures(self, found: Findings) -> None:
        """A position is many people, so nothing about it is a rater's quality."""
        if self._positions:
            found.raters = {k: v for k, v in found.raters.items() if k not in columns.PERSONAL}
            found.reasons |= dict.fromkeys(columns.PERSONAL, _POSITIONS)

    def reasons_for_blanks(self, found: Findings) -> dict[str, str]:
        """Where only raters without a partner lack a figure, that is the whole reason."""
        rows = {name: pd.isna(found.raters.get(name, np.nan)) for name in columns.RATERS}
        unknown = {name for name in columns.SUMMARY if pd.isna(found.summary.get(name, np.nan))}
        met = self.meetings.shared_responses > 0
        only_alone = {n for n in columns.COMPARATIVE if met.any() and not np.any(rows[n] & met)}
        return {
            name: _NO_PARTNER if name in only_alone and name not in unknown else reason
            for name, reason in found.reasons.items()
            if name in unknown or np.any(rows.get(name, False))
        }

    def _description(self) -> Findings:
        found = describe(self.ratings, self.meetings)
        if not self.meetings.is_shared.any():
            found.explain((*columns.RATERS, *columns.SUMMARY), self._why_nothing_is_compared())
        if self.categorical is not self.meetings:
            reason = (
                f"Scores that are continuous, or on a scale of more than {MOST_CATEGORIES} points, "
                "match only by luck. They count in the correlational results, but not in exact "
                "agreement, kappa, the Rasch model or the search for rating machines."
            )
            found.notes.append(reason)
            if not self.categorical.is_shared.any():
                found.explain((*_CATEGORY_FIGURES, *RASCH_FIGURES), reason)
        return found

    def _why_nothing_is_compared(self) -> str:
        if self.ratings.rater.size == 1:
            return "There is only one rater, so there is nobody to compare them with."
        return (
            "No response was scored independently by two raters on the same task and criterion, "
            "so raters cannot be compared."
        )

    @cached_property
    def comparisons(self) -> Comparisons:
        return rater_comparisons(self.categorical)

    def _agreement(self) -> Findings:
        found = Findings()
        if self.categorical.is_shared.any():
            found.include(category_agreement(self.categorical, self.comparisons))
        if self.meetings.is_shared.any():
            found.include(variance_agreement(self.meetings.shared))
        return found.explain(("level", "exact", "adjacent", "discrepant"), _NO_PARTNER)

    def _fit(self, method: Method) -> RaschReport | str:
        """The fitted model, or the reason why there is none."""
        if method not in self._fits:
            try:
                self._fits[method] = fit_rasch(self.categorical, method, self.settings.scales)
            except NotEstimableError as reason:
                self._fits[method] = str(reason)
        return self._fits[method]

    @property
    def rasch(self) -> RaschReport | None:
        fit = self._fit(self.settings.method)
        return None if isinstance(fit, str) else fit

    def _rasch(self) -> Findings:
        fit = self._fit(self.settings.method)
        if isinstance(fit, str):
            return Findings().explain(RASCH_FIGURES, fit)
        return rasch_findings(fit).explain(("exact_expected",), _NO_PARTNER)

    @cached_property
    def reads(self) -> Reads:
        return Reads.of(self.meetings.shared)

    @cached_property
    def classical(self) -> Classical | None:
        if not self.meetings.is_shared.any():
            return None
        return Classical(self.reads, self.meetings.pairs, self.settings.min_overlap)

    def _reliability(self) -> Findings:
        retest, reread = self.retest
        found = Findings({"retest": retest, "retest_responses": reread.astype(int)})
        if reread.any():
            found.explain(("retest",), f"Test-retest needs {FEWEST_REREAD} responses read again.")
        if self.classical is None:
            return found
        found.include(self.classical.findings())
        found.raters["level"] = self.reads.levels.level * self.reads.rater_unit
        if isinstance(self._precision, str):
            return found.explain((*RELIABILITY, *RANKING), self._precision)
        named = [name for flag in self._machines for name in (flag.rater, flag.partner)]
        dependent = self.ratings.rater.labels.isin(named)
        if dependent.any():
            found.explain(
                RANKING,
                "Raters who may not be scoring independently, or who share too few responses, "
                "have no typical error or rank: matching a partner would flatter them.",
            )
        found.include(self._precision.findings(unranked=self.adjudicators | dependent))
        return found

    @cached_property
    def retest(self) -> tuple[Floats, Floats]:
        return retest_reliability(self.ratings)

    @cached_property
    def adjudicators(self) -> Bools:
        return unlabelled_adjudicators(self.reads)

    @cached_property
    def _precision(self) -> Precision | str:
        if self.classical is None:
            return self._why_nothing_is_compared()
        try:
            return Precision(self.reads, self.classical.schools)
        except NotEstimableError as reason:
            return str(reason)

    @property
    def precision(self) -> Precision | None:
        return None if isinstance(self._precision, str) else self._precision

    @property
    def pooled(self) -> Pooled | None:
        return self.precision.pooled if self.precision else None

    @cached_property
    def judged(self) -> Bools:
        """The raters whose scoring can fairly be set against others'."""
        if self.classical is None or self._positions:
            return np.zeros(self.meetings.raters, dtype=bool)
        return can_be_judged(self.reads) & ~self.adjudicators

    @cached_property
    def _machines(self) -> list[Flag]:
        default = self._fit("pairwise")
        if isinstance(default, str) or self.classical is None or self._positions:
            return []
        return machine_flags(default, self.comparisons, self.classical.schools)

    @cached_property
    def validity(self) -> Validity | None:
        return Validity.of(self.ratings)

    @cached_property
    def _pace(self) -> tuple[Floats, list[tuple[Flag, bool]]]:
        """Each rater's seconds for a paper, and those who are far quicker than the rest."""
        if self.ratings.time is None:
            return np.full(self.ratings.rater.size, np.nan), []
        pace, rater = Pace.of(self.ratings), self.ratings.rater
        seconds = pace.median_by(rater.codes, rater.size)
        return seconds, [] if self._positions else list(fast_readers(pace, seconds))

    def _keys_and_times(self) -> Findings:
        found = self.validity.findings() if self.validity else Findings()
        found.notes += [flag.message for flag, is_too_fast in self._pace[1] if not is_too_fast]
        if self.ratings.time is not None:
            found.raters["pace"] = self._pace[0]
            found.explain(("pace",), "Pace needs ratings stamped one by one, minutes apart.")
        return found

    @cached_property
    def flags(self) -> list[Flag]:
        flags = [*self._machines, *(flag for flag, is_too_fast in self._pace[1] if is_too_fast)]
        if self.classical is not None and self.precision is not None:
            structure = self.classical.structure
            flags += scoring_flags(self.precision, structure, self.retest, self.judged)
        return flags

    def _verdicts(self) -> Findings:
        names, shared = self.ratings.rater.labels, self.meetings.shared_responses
        # A rater who has read, but met nobody yet, only needs more shared responses.
        waiting = (shared == 0) & (sum_by(self.meetings.rater, None, len(names)) > 0)
        found = Findings({"status": statuses(names, self.flags, shared, self.judged | waiting)})
        if self.classical is None or self._positions:
            return found
        if self.adjudicators.any():
            found.notes.append(
                f"The papers read by {listed(names[self.adjudicators])} are mostly ones on which "
                "two others disagreed, as an adjudicator's are. Low agreement is then to be "
                "expected, so there is no rank or verdict. A read_type column would confirm it."
            )
        if (~can_be_judged(self.reads) & (shared > 0)).any():
            found.notes.append(
                "Where two raters share responses only with each other, the scores cannot say "
                "which of them is off, so neither is flagged alone or called fine."
            )
        return found
