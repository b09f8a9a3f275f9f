"""The stages of an analysis, what each needs of the data, and the work that they share."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens import columns
from raterlens.agreement.findings import category_agreement, variance_agreement
from raterlens.agreement.meetings import Meetings, independent_reads
from raterlens.agreement.observed import Comparisons, rater_comparisons
from raterlens.arrays import Bools, Floats
from raterlens.description import describe
from raterlens.errors import NotEstimableError
from raterlens.findings import Findings, listed
from raterlens.monitoring.pace import Pace, fast_readers
from raterlens.monitoring.validity import Validity
from raterlens.rasch.findings import RASCH_FIGURES, fit_rasch, rasch_findings
from raterlens.rasch.report import RaschReport
from raterlens.ratings import MOST_CATEGORIES, Ratings
from raterlens.reliability.classical import Classical
from raterlens.reliability.pooled import Pooled
from raterlens.reliability.precision import RELIABILITY, Precision
from raterlens.reliability.reads import Reads
from raterlens.reliability.retest import FEWEST_REREAD, retest_reliability
from raterlens.settings import Method, Settings
from raterlens.verdicts.adjudicators import unlabelled_adjudicators
from raterlens.verdicts.flags import Flag
from raterlens.verdicts.machines import machine_flags
from raterlens.verdicts.outsiders import between_clusters, consistent_with_self
from raterlens.verdicts.verdicts import ON_ANY_EVIDENCE, Verdicts

_CATEGORY_FIGURES = ("exact", "adjacent", "discrepant", "kappa", "qwk", "alpha_nominal")
_NO_PARTNER = "A rater who shares no independent read with a colleague cannot be compared."
_POSITIONS = (
    "The raters' columns are positions, such as first and second read, and not people. "
    "There are figures for the pool, but no verdicts on raters."
)


class Pipeline:
    def __init__(self, ratings: Ratings, settings: Settings) -> None:
        self.ratings, self.settings = ratings, settings
        peers = independent_reads(ratings, settings.ignore, settings.method == "jmle")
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
        if (self.verdicts.pool.checked_reads[~met] > 0).any():
            only_alone -= set(ON_ANY_EVIDENCE)
        return {
            name: _NO_PARTNER if name in only_alone and name not in unknown else reason
            for name, reason in found.reasons.items()
            if name in unknown or np.any(rows.get(name, False))
        }

    def _description(self) -> Findings:
        found = describe(self.ratings, self.meetings)
        if not self.meetings.is_shared.any():
            of_peers = {*columns.RATERS, *columns.SUMMARY}
            if self.verdicts.pool.checked_reads.any():
                of_peers -= set(ON_ANY_EVIDENCE)
            found.explain(sorted(of_peers), self._why_nothing_is_compared())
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
        if self.verdicts.pool.checked_reads.any():
            return "Figures between raters need responses that two of them scored independently."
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
        return found.explain(("exact", "adjacent", "discrepant"), _NO_PARTNER)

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
        if isinstance(self._precision, str):
            return found.explain(RELIABILITY, self._precision)
        found.include(self._precision.findings())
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

    @property
    def _people(self) -> "Pipeline":
        """The pipeline that verdicts rest on. Only Facets' method counts engines as raters."""
        counts_engines = self.settings.method == "jmle" and self.ratings.is_engine.any()
        return self._without_engines if counts_engines else self

    @cached_property
    def _without_engines(self) -> "Pipeline":
        return Pipeline(self.ratings, replace(self.settings, method="pairwise"))

    @cached_property
    def verdicts(self) -> Verdicts:
        people = self._people
        schools = people.classical.schools if people.classical else None
        return Verdicts(self.ratings, people.reads, people.adjudicators, schools)

    @cached_property
    def flags(self) -> list[Flag]:
        if self._positions:
            return []
        people = self._people
        flags = [people._careless_or_apart(flag) for flag in self.verdicts.flags()]
        flags += [*people._machines, *(flag for flag, is_too_fast in self._pace[1] if is_too_fast)]
        if people.classical is not None and people.classical.structure is not None:
            shared, judged = people.meetings.shared_responses, self.verdicts.pool.has_colleagues
            flags += between_clusters(people.classical.structure, shared, judged)
        return flags

    def _careless_or_apart(self, flag: Flag) -> Flag:
        if flag.kind != "erratic" or flag.began is not None or self.precision is None:
            return flag
        pooled, rater = (
            self.precision.within_schools[0],
            self.ratings.rater.labels.get_loc(flag.rater),
        )
        reliability = pooled.reliability()
        retest, papers, own = (float(values[rater]) for values in (*self.retest, reliability))
        return consistent_with_self(flag, retest, papers, pooled.usual(reliability), own)

    def _verdicts(self) -> Findings:
        names, people = self.ratings.rater.labels, self._people
        named = [name for flag in people._machines for name in (flag.rater, flag.partner)]
        found = self.verdicts.findings(is_dependent=names.isin(named))
        if self._positions:
            found.raters["status"], found.notes = "not judged", []
            return found
        found.raters["status"] = self.verdicts.statuses(self.flags)
        if people.adjudicators.any():
            found.notes.append(
                f"The papers read by {listed(names[people.adjudicators])} are mostly ones on which "
                "two others disagreed, as an adjudicator's are. Low agreement is then to be "
                "expected, so there is no rank or verdict. A read_type column would confirm it."
            )
        design = people.precision.design if people.precision else None
        if design and (design.comparable & ~design.identified).any() and not self.validity:
            found.notes.append(
                "Some raters form two sides that meet only each other, as first and second readers "
                "do. Their typical errors and ranks assume that the sides are equally precise."
            )
        return found
