"""The stages of an analysis, what each needs of the data, and the work that they share."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens import columns
from raterlens.agreement.findings import category_agreement, variance_agreement
from raterlens.agreement.levels import fit_levels
from raterlens.agreement.meetings import Meetings, independent_reads
from raterlens.agreement.observed import Comparisons, rater_comparisons
from raterlens.description import describe
from raterlens.errors import NotEstimableError
from raterlens.findings import Findings
from raterlens.monitoring.evidence import flag_table, statuses
from raterlens.monitoring.machines import machine_flags
from raterlens.rasch.findings import RASCH_FIGURES, fit_rasch, rasch_findings
from raterlens.rasch.report import RaschReport
from raterlens.ratings import MOST_CATEGORIES, Ratings
from raterlens.reliability.classical import Classical
from raterlens.reliability.reads import Reads
from raterlens.settings import Method, Settings

_CATEGORY_FIGURES = ("exact", "adjacent", "discrepant", "kappa", "qwk", "alpha_nominal")


class Pipeline:
    def __init__(self, ratings: Ratings, settings: Settings) -> None:
        self.ratings, self.settings = ratings, settings
        peers = independent_reads(ratings, settings.ignore)
        self.meetings = Meetings(peers, settings.match)
        has_categories = np.array([scale.has_categories for scale in peers.scales])[peers.scale]
        self.categorical = (
            self.meetings
            if has_categories.all()
            else Meetings(peers.take(has_categories), settings.match)
        )
        self._fits: dict[Method, RaschReport | str] = {}

    def stages(self) -> list[tuple[str, Callable[[], Findings]]]:
        return [
            ("Finding who read what", self._description),
            ("Counting agreement", self._agreement),
            ("Fitting the Rasch model", self._rasch),
            ("Estimating reliability", self._reliability),
            ("Weighing the evidence", self._verdicts),
        ]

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
        return found.explain(
            ("level", "exact", "adjacent", "discrepant", "exact_expected"),
            "A rater who shares no independent read with a colleague cannot be compared.",
        )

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
        return (
            Findings().explain(RASCH_FIGURES, fit) if isinstance(fit, str) else rasch_findings(fit)
        )

    @cached_property
    def reads(self) -> Reads:
        return Reads.of(self.meetings.shared)

    @cached_property
    def classical(self) -> Classical | None:
        if not self.meetings.is_shared.any():
            return None
        return Classical(self.reads, self.meetings.pairs, self.settings.min_overlap)

    def _reliability(self) -> Findings:
        if self.classical is None:
            return Findings()
        found, reads = self.classical.findings(), self.reads
        levels = fit_levels(reads.papers, reads.rater, reads.raters, reads.value, reads.response)
        found.raters["level"] = levels.level
        return found

    @cached_property
    def flags(self) -> pd.DataFrame:
        default = self._fit("pairwise")
        return flag_table(
            [] if isinstance(default, str) else machine_flags(default, self.comparisons)
        )

    def _verdicts(self) -> Findings:
        names = self.ratings.rater.labels
        return Findings({"status": statuses(names, self.flags, self.meetings.shared_responses)})
