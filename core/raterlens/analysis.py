"""From ratings to results: the one entry point, and the object that it returns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np
import pandas as pd

from raterlens import columns
from raterlens.agreement.conditions import condition_agreement
from raterlens.agreement.observed import agreement, pair_comparisons
from raterlens.errors import InputError
from raterlens.findings import Findings
from raterlens.monitoring.advice import Linking
from raterlens.monitoring.compliance import check_standards
from raterlens.monitoring.pace import Pace
from raterlens.monitoring.profile import RaterProfile
from raterlens.monitoring.queue import review_queue
from raterlens.monitoring.tally import Breakdown, Tally
from raterlens.monitoring.validity import Validity
from raterlens.pipeline import Pipeline
from raterlens.rasch.expected import rasch_kappa
from raterlens.rasch.report import RaschReport
from raterlens.ratings import Ratings
from raterlens.reliability import calibration
from raterlens.reliability.structure import Structure
from raterlens.settings import Ignorable, Match, Method, Scales, Settings
from raterlens.settings_file import SettingsSource, load_settings
from raterlens.threads import one_thread
from raterlens.verdicts.back_reads import BackReads
from raterlens.verdicts.calibration import response_scores
from raterlens.verdicts.flags import flag_table

Progress = Callable[[float, str], None]
"""Told the share of the work that is done, and what comes next."""


def analyze(
    ratings: Ratings,
    *,
    method: Method | None = None,
    scales: Scales | None = None,
    match: Match | None = None,
    ignore: Ignorable | Iterable[Ignorable] | None = None,
    min_overlap: int | None = None,
    settings: SettingsSource | None = None,
    progress: Progress | None = None,
) -> "Analysis":
    """Agreement, Rasch measures, reliability, clusters and flags.

    Each option is as in `Settings`. One that is not given comes from `settings`, or else from
    the settings that the ratings were read with.
    """
    if not isinstance(ratings, Ratings):
        raise InputError("analyze takes what raterlens.read returns: analyze(read(source)).")
    if ignore is not None:
        ignore = (ignore,) if isinstance(ignore, str) else tuple(ignore)
    given = {
        "method": method,
        "scales": scales,
        "match": match,
        "ignore": ignore,
        "min_overlap": min_overlap,
    }
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    base = own = ratings.settings
    if settings is not None:
        # What the settings leave open, a Facets file's own model still decides.
        base = load_settings(settings)
        if isinstance(settings, Settings):
            base = replace(base, scales=base.scales or own.scales)
        else:
            base = base.with_model(own.scales, own.ignore, own.match)
    with one_thread():
        return Analysis(Pipeline(ratings, base.changed(**changes)), progress or (lambda *_: None))


class Analysis:
    """The results. The main tables are made at once, and the others when first asked for."""

    def __init__(self, pipeline: Pipeline, progress: Progress) -> None:
        self._pipeline = pipeline
        self.ratings, self.settings = pipeline.ratings, pipeline.settings
        found, stages = Findings(), pipeline.stages()
        for done, (description, stage) in enumerate(stages):
            progress(done / len(stages), description)
            found.include(stage())
        pipeline.withhold_personal_figures(found)
        progress(1, "Done")
        self.raters = pd.DataFrame(
            {name: found.raters.get(name, np.nan) for name in columns.RATERS},
            self.ratings.rater.labels.rename("rater"),
        )
        self.summary: dict[str, Any] = {n: found.summary.get(n, np.nan) for n in columns.SUMMARY}
        self.flags = flag_table(pipeline.flags)
        self.reasons: Mapping[str, str] = MappingProxyType(pipeline.reasons_for_blanks(found))
        self.notes: list[str] = list(
            dict.fromkeys([*self.ratings.notes, *found.notes, *self.reasons.values()])
        )

    def __repr__(self) -> str:
        return (
            f"<Analysis: {len(self.ratings):,} ratings by {len(self.raters):,} raters, "
            f"{len(self.flags):,} flags>"
        )

    @property
    def rasch(self) -> RaschReport | None:
        """The measurement report; None if the model does not apply."""
        return self._pipeline.rasch

    @property
    def structure(self) -> Structure | None:
        """Dimensionality and clusters; None if too few raters overlap."""
        classical = self._pipeline.classical
        return classical.structure if classical else None

    @property
    def triads(self) -> pd.DataFrame:
        """For each rater, the statistics of MIC and DAF over their triads."""
        classical = self._pipeline.classical
        return classical.triads if classical else pd.DataFrame({"triads": 0}, self.raters.index)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each two raters who scored something in identical circumstances."""
        pipeline = self._pipeline
        if pipeline.classical is None:
            return pd.DataFrame(columns=columns.PAIRS)
        found = pipeline.classical.correlations
        table = self._named(found.pairs.first, found.pairs.second).assign(
            responses=found.pairs.responses.astype(int),
            n=pipeline.meetings.pair_opportunities.astype(int),
            correlation=found.r,
            disattenuated=pipeline.classical.disattenuated,
        )
        table = table[table["n"] > 0].merge(self._pair_agreement(), "left", ["rater", "partner"])
        return table.reindex(columns=columns.PAIRS)

    def _pair_agreement(self) -> pd.DataFrame:
        meetings = self._pipeline.categorical
        if not meetings.is_shared.any():
            return self._named([], [])
        figures = agreement(pair_comparisons(meetings), len(meetings.pairs))
        if self.rasch is not None:
            figures["exact_expected"] = self.rasch.expected.pair_share
            figures["rasch_kappa"] = rasch_kappa(figures["exact"], figures["exact_expected"])
        return self._named(meetings.pairs.first, meetings.pairs.second).assign(**figures)

    def _named(self, first: Any, second: Any) -> pd.DataFrame:
        names = self.ratings.rater.labels
        return pd.DataFrame({"rater": names.take(first), "partner": names.take(second)})

    def rater(self, name: str) -> RaterProfile:
        """One rater beside their partners: scale use, results by criterion, papers to discuss."""
        if name not in self.raters.index:
            raise InputError(f"There is no rater named {name!r}.")
        theirs = self.flags[(self.flags["rater"] == name) | (self.flags["partner"] == name)]
        figures, pipeline = self.raters.loc[[name]].iloc[0], self._pipeline
        return RaterProfile(name, figures, theirs, pipeline.meetings, pipeline.verdicts)

    def to_back_read(self, n: int = 20) -> pd.DataFrame:
        """The `n` papers that a leader should check next: `response`, `task`, `rater`, `reason`.

        Raters get checks in proportion to their chance of a fault. Their latest papers come
        first, whatever score they were given.
        """
        if isinstance(n, bool) or not isinstance(n, int | np.integer) or n < 0:
            raise InputError("The number of papers to back-read must be a whole number, 0 or more.")
        return self._back_reads.first(0 if self.ratings.settings.read.positions else n)

    @cached_property
    def _back_reads(self) -> BackReads:
        with one_thread():
            return self._pipeline.verdicts.back_reads(self._pipeline.flags)

    @cached_property
    def middle_rater(self) -> pd.Series:
        """The median of each figure in `raters`, among those who have it."""
        return (
            self.raters.drop(columns=["group", "compared_group", "cluster", "status"])
            .astype(float)
            .median()
        )

    @cached_property
    def responses(self) -> pd.DataFrame:
        """Each response's raw mean score, its score calibrated for its raters, and its error."""
        return response_scores(self._pipeline.meetings, self._pipeline.verdicts)

    def at_pass_mark(self, mark: float) -> pd.DataFrame:
        """The responses whose result depends on the raters they drew. `mark` is a mean score."""
        return calibration.at_pass_mark(self.responses, mark, self.ratings)

    @cached_property
    def worth_of_reads(self) -> pd.DataFrame:
        """The reliability of a paper's score with one reader, two, three and more."""
        return self.worth_of_reads_up_to(1)

    @cached_property
    def readers_per_paper(self) -> int:
        """How many independent readers all but a tenth of the papers had, at least."""
        return calibration.readers_per_paper(self.ratings, self.settings.ignore)

    def worth_of_reads_up_to(self, readers: int) -> pd.DataFrame:
        """The same table, long enough to reach this many readers."""
        return calibration.worth_of_reads(self._pipeline.pooled, readers)

    @cached_property
    def _linking(self) -> Linking:
        return Linking(self._pipeline.meetings, self.raters)

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The groups of raters that shared responses link."""
        return self._linking.groups()

    @cached_property
    def advice(self) -> pd.DataFrame:
        """Extra reads that would join groups, or make a reliability or a verdict possible."""
        return self._linking.advice()

    @cached_property
    def conditions(self) -> pd.DataFrame:
        """For each condition code, how often the other reader gave it too."""
        return condition_agreement(self.ratings)

    @property
    def validity(self) -> Validity | None:
        """Scores against the key; None without validity papers."""
        return self._pipeline.validity

    @cached_property
    def _tally(self) -> Tally:
        pipeline = self._pipeline
        return Tally(self.ratings, pipeline.meetings, Pace.of(self.ratings), pipeline.validity)

    def daily(self, by: Breakdown = "rater") -> pd.DataFrame:
        """Reads, pace, agreement and score distribution by rater, team, task or criterion."""
        return self._tally.daily(by)

    def trend(self, rater: str | None = None) -> pd.DataFrame:
        """Agreement, level, pace and validity by period, for one rater or for the pool."""
        return self._tally.trend(None if rater is None else self.rater(rater).name)

    @cached_property
    def standards(self) -> pd.DataFrame:
        """A row for each rater and standard in `settings`: meets, misses or too few to tell."""
        return check_standards(self.settings.standards, self._tally, self.raters)

    @cached_property
    def queue(self) -> pd.DataFrame:
        """The responses that need a third read or a back-read, most urgent first."""
        pipeline, mark = self._pipeline, self.settings.pass_mark
        is_calibrated = self.responses["calibrated"].notna().any()
        doubtful = self.at_pass_mark(mark) if mark is not None and is_calibrated else None
        return review_queue(self.ratings, pipeline.meetings, self.responses, self.flags, doubtful)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table worth exporting, by name."""
        summary = pd.Series(self.summary, name="value", dtype=object).rename_axis("figure")
        tables = {
            "summary": summary.to_frame(),
            "raters": self.raters,
            "flags": self.flags,
            "queue": self.queue,
            "to_back_read": self.to_back_read(),
            "daily": self.daily(),
            "pairs": self.pairs,
            "triads": self.triads,
            "responses": self.responses,
            "worth_of_reads": self.worth_of_reads,
            "groups": self.groups,
            "advice": self.advice,
        }
        if self.structure is not None:
            tables["correlations"] = self.structure.correlations
            tables["disattenuated"] = self.structure.disattenuated
        if self.rasch is not None:
            tables |= {f"rasch_{facet}": table for facet, table in self.rasch.facets.items()}
            tables["rasch_separation"] = self.rasch.separation
            tables["rasch_categories"] = self.rasch.categories
        if self.validity is not None:
            tables["validity_raters"] = self.validity.raters
            tables["validity_papers"] = self.validity.papers
        if self.settings.standards:
            tables["standards"] = self.standards
        if self.ratings.time is not None:
            tables["trend"] = self.trend()
        if len(self.conditions):
            tables["conditions"] = self.conditions
        if len(self.ratings.set_aside):
            tables["set_aside"] = self.ratings.set_aside
        return tables | {"notes": pd.DataFrame({"note": self.notes})}
