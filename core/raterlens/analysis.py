"""From ratings to results: the one entry point, the topics, and the object in front of them."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from typing import Any, get_args

import pandas as pd

from raterlens.agreement.conditions import conditions
from raterlens.agreement.description import description
from raterlens.agreement.topic import agreement
from raterlens.audit.engines.topic import EngineBreakdown, engines
from raterlens.audit.engines.watch import engine_watch
from raterlens.audit.fairness import fairness
from raterlens.errors import EmptyError, InputError, require_one_of
from raterlens.findings import Findings
from raterlens.labels.topic import labelling
from raterlens.labels.versions import for_labels
from raterlens.log import Entry
from raterlens.numerics.heap import keep_freed_memory
from raterlens.numerics.threads import one_thread
from raterlens.operations.appeal import Candidate, candidate
from raterlens.operations.back_reading import BackReading, back_reading
from raterlens.operations.candidates import at_pass_mark, candidates
from raterlens.operations.closing import at_close
from raterlens.operations.compliance import compliance
from raterlens.operations.daily import Breakdown, broken_down, daily, trend, trend_of
from raterlens.operations.finals import finals, unused_weights
from raterlens.operations.follow_up import FollowUp, follow_up
from raterlens.operations.leader_flags import all_verdicts
from raterlens.operations.linking import linking
from raterlens.operations.profile import RaterProfile, rater_profile
from raterlens.operations.qualifying import Qualifying, qualifying
from raterlens.operations.queue import queue, to_read_again
from raterlens.operations.rolling import Rolling, rolling
from raterlens.operations.trust import Trust, trust
from raterlens.operations.validity import Validity, validity
from raterlens.overview import overview
from raterlens.rasch.report import RaschReport
from raterlens.rasch.topic import rasch
from raterlens.ratings import Ratings, ReadType
from raterlens.reliability.decision_study import (
    decision_study,
    readers_per_paper,
    worth_of_reads_up_to,
)
from raterlens.reliability.matrices import matrices
from raterlens.reliability.pairs import pairs
from raterlens.reliability.structure import Structure
from raterlens.reliability.topic import reliability
from raterlens.reliability.triads import triads
from raterlens.settings import Ignorable, Match, Method, Scales, Settings
from raterlens.settings_file import SettingsSource, load_settings
from raterlens.topics import Context, Topic
from raterlens.verdicts.back_reads import USUAL_BACK_READS, back_reads, papers_to_back_read
from raterlens.verdicts.pace import pace
from raterlens.verdicts.topic import unevenness

TOPICS: tuple[Topic[Findings], ...] = (
    finals,
    queue,
    back_reads,
    daily,
    pairs,
    triads,
    candidates,
    decision_study,
    linking,
    matrices,
    description,
    agreement,
    rasch,
    reliability,
    validity,
    pace,
    unevenness,
    all_verdicts,
    fairness,
    compliance,
    qualifying,
    rolling,
    back_reading,
    engines,
    engine_watch,
    trend,
    conditions,
    trust,
)
"""In the order of their tables, figures and notes. Each computes first whatever it needs."""
_SLOWEST: tuple[Topic[Findings], ...] = (all_verdicts, finals, engines)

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
    parallel: bool = False,
) -> "Analysis":
    """The `Analysis` of the ratings: agreement, Rasch measures, reliability, clusters and flags.

    An option that is not given comes from `settings`, or else from those of `read`.

    Args:
        ratings: What `raterlens.read` returns.
        method: How the Rasch model is fitted: "pairwise", the default, or Facets' "jmle".
        scales: Who owns a set of thresholds: "shared", "criterion", "task", "item" or "rater".
            By default it is inferred from the ranges, or is a Facets file's own.
        match: With a scale per rater, whether equal "scores" agree, or equal "levels".
        ignore: "task", "criterion" or both, if they need not match for ratings to be compared.
        min_overlap: Responses that two raters must share to count in MIC and DAF; 10 by default.
        settings: A `Settings`, or a settings file's path.
        progress: Called with the share of the work that is done, and the next step.
        parallel: Whether to work on verdicts, final scores and engines beside the rest, in threads.
            The results are the same. On a large pool they come sooner, and take more memory.

    Raises:
        InputError: If an option is unknown, or does not suit these ratings.

    Example:
        >>> import raterlens
        >>> from raterlens.simulate import Design, Fault, simulate
        >>> pool = simulate(Design(raters=8, faults=(Fault("severe", rater=3),)))
        >>> result = raterlens.analyze(raterlens.read(pool.ratings))
        >>> result.flags["kind"].tolist(), result.flags["rater"].tolist() == pool.planted("severe")
        (['severe'], True)
    """
    if not isinstance(ratings, Ratings):
        raise InputError("analyze takes what raterlens.read returns: analyze(read(source)).")
    if not len(ratings):
        raise EmptyError("There are only practice, qualification or calibration reads so far.")
    if (ratings.read_type == ReadType.RESOLVED).all():
        raise EmptyError("There are only resolved scores here, which are nobody's reads.")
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
    context = Context(ratings, _base_settings(ratings, settings).changed(**changes), TOPICS)
    context = context if ratings.is_ordered else for_labels(context)
    keep_freed_memory()
    with one_thread():
        _run_topics(context, progress or (lambda *_: None), _SLOWEST if parallel else ())
        return Analysis(context)


def _base_settings(ratings: Ratings, settings: SettingsSource | None) -> Settings:
    """The settings, with a Facets file's own model in whatever they leave open."""
    own = ratings.settings
    if settings is None:
        return own
    base = load_settings(settings)
    if isinstance(settings, Settings):
        return replace(base, scales=base.scales or own.scales)
    return base.with_model(own.scales, own.ignore, own.match)


def _run_topics(context: Context, progress: Progress, beside: Iterable[Topic[Findings]]) -> None:
    """A topic that fails `beside` the rest fails again, in the open, when it is asked for."""
    at_once = [topic for topic in context.topics if topic.progress]
    with ThreadPoolExecutor(len(_SLOWEST)) as threads:
        for topic in beside:
            threads.submit(topic, context)
        for done, topic in enumerate(at_once):
            progress(done / len(at_once), topic.progress)
            topic(context)
    progress(1, "Done")


class Analysis:
    """What `analyze` returns. The attributes are made at once, and the rest when first asked for.

    Shares run from 0 to 1, nothing is rounded, and what cannot be known is NaN. The tables are
    shared, so copy one before changing it.

    Attributes:
        raters: A row for each rater, by name.
        summary: The pool's figures, by name.
        flags: A row for each flag: `rater`, `kind`, `partner`, `message` and its evidence.
        reasons: Why each column or summary figure that has blanks has them.
        notes: Sentences on what was set aside, assumed or not estimable.
        unconverged: The names of the fits whose solver stopped short; usually none.
        ratings, settings: What was analysed, and how.

    Example:
        >>> from raterlens import analyze, read
        >>> from raterlens.simulate import Design, simulate
        >>> result = analyze(read(simulate(Design(responses=300, raters=5)).ratings))
        >>> result.summary["ratings"], len(result.pairs), len(result.to_back_read(3))
        (600, 10, 3)
        >>> best = result.raters["rank"].idxmin()
        >>> result.rater(best).scale_use().columns.tolist()
        ['rater', 'partners']
    """

    def __init__(self, context: Context) -> None:
        self._context, found = context, overview(context)
        self.ratings, self.settings = context.ratings, context.settings
        self.raters = found.raters
        self.summary, self.flags = found.summary, all_verdicts(context).flags
        self.reasons: Mapping[str, str] = found.reasons
        self.notes, self.unconverged = found.notes, found.unconverged
        self.notes = [*self.notes, *unused_weights(self.ratings, self.settings.finals)]

    def __repr__(self) -> str:
        return (
            f"<Analysis: {len(self.ratings):,} ratings by {len(self.raters):,} raters, "
            f"{len(self.flags):,} flags>"
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table worth exporting, by name: `result.tables()["queue"].to_csv("queue.csv")`."""
        summary = pd.Series(self.summary, name="value", dtype=object).rename_axis("figure")
        tables = {"summary": summary.to_frame(), "raters": self.raters, "flags": self.flags}
        for topic in self._context.topics:
            tables |= topic(self._context).tables()
        if len(self.ratings.set_aside):
            tables["set_aside"] = self.ratings.set_aside
        return tables | {"notes": pd.DataFrame({"note": self.notes})}

    @cached_property
    def middle_rater(self) -> pd.Series:
        """The median of each figure in `raters`, among those who have it."""
        return self.raters[overview(self._context).measures].astype(float).median()

    @property
    def trust(self) -> Trust:
        """Whether the scores can be trusted: a `verdict`, its `basis`, `cautions` and figures."""
        return trust(self._context)

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each two raters who scored something in identical circumstances."""
        return pairs(self._context).pairs

    @property
    def conditions(self) -> pd.DataFrame:
        """For each condition code, how often the other reader gave it too."""
        return conditions(self._context).conditions

    @property
    def consensus(self) -> pd.DataFrame:
        """With `ordered=False`, each response's likeliest `label` and its `certainty`."""
        return labelling(self._context).consensus

    @property
    def confusions(self) -> pd.DataFrame:
        """With `ordered=False`, the pairs of labels that readers split between most."""
        return labelling(self._context).confusions

    @property
    def rater_confusions(self) -> pd.DataFrame:
        """With `ordered=False`, what each rater gave where others had another label."""
        return labelling(self._context).rater_confusions

    @property
    def rasch(self) -> RaschReport | None:
        """The measurement report; None if the model does not apply."""
        return rasch(self._context).report

    @property
    def structure(self) -> Structure | None:
        """Dimensionality and clusters; None if too few raters overlap."""
        return reliability(self._context).structure

    @property
    def triads(self) -> pd.DataFrame:
        """For each rater, the statistics of MIC and DAF over their triads."""
        return triads(self._context).triads

    @property
    def worth_of_reads(self) -> pd.DataFrame:
        """The reliability of a paper's score with one reader, two, three and more."""
        return decision_study(self._context).worth_of_reads

    def worth_of_reads_up_to(self, readers: int) -> pd.DataFrame:
        """`worth_of_reads` with rows up to this many `readers`: `worth_of_reads_up_to(8)`."""
        return worth_of_reads_up_to(self._context, readers)

    @property
    def readers_per_paper(self) -> int:
        """How many independent readers all but a tenth of the papers had, at least."""
        return readers_per_paper(self._context)

    def rater(self, name: str) -> RaterProfile:
        """The rater of this `name` beside their partners: `result.rater("R03").to_discuss`.

        It has `matrix()`, `scale_use()` and `by(facet)` too. An unknown name is an `InputError`.
        """
        return self._context.version_of(rater_profile)(self._context, name)

    def follow_up(self, log: Iterable[Entry] = ()) -> FollowUp:
        """Which `flags` are new, in hand or continuing, and whether the log's `actions` worked."""
        return follow_up(self._context, tuple(log))

    def at_close(self, log: Iterable[Entry] = ()) -> pd.DataFrame:
        """A row for each rater: volume, accuracy, standards, flags and how they ended."""
        return at_close(self._context, tuple(log))

    def to_back_read(self, n: int = USUAL_BACK_READS) -> pd.DataFrame:
        """The `n` papers that a leader should check next: `response`, `task`, `rater`, `reason`.

        Raters get checks in proportion to their chance of a fault. Their latest papers come
        first, whatever score they were given. For example, `result.to_back_read(5)`.
        """
        return self._context.version_of(papers_to_back_read)(self._context, n)

    @property
    def responses(self) -> pd.DataFrame:
        """Each response's raw mean score, its score calibrated for its raters, and its error."""
        return candidates(self._context).responses

    def at_pass_mark(self, mark: float) -> pd.DataFrame:
        """The candidates whose result depends on the raters they drew, the most doubtful first.

        `mark` is a final score, as in `result.at_pass_mark(3.5)`. The columns are `final`,
        `calibrated`, `se`, `passes`, `passes_calibrated` and `chance_wrong`. A mark off the scale,
        or scores that cannot be calibrated, raise an `InputError`.
        """
        return self._context.version_of(at_pass_mark)(self._context, mark)

    @property
    def finals(self) -> pd.DataFrame:
        """A row for each paper: its `final` score, blank until settled, and its `source`."""
        return finals(self._context).finals

    @property
    def outcomes(self) -> pd.DataFrame:
        """Each candidate's `final` over their papers; with a pass mark, `passes` and `margin`."""
        return finals(self._context).outcomes

    @property
    def tolerances(self) -> tuple[float, ...]:
        """The tolerances, in points, that the rule applies to complete papers or their criteria."""
        return finals(self._context).tolerances

    def candidate(self, response: str, log: Iterable[Entry] = ()) -> Candidate:
        """One candidate's `outcome`, `papers` and `reads`. An unknown ID is an `InputError`."""
        return self._context.version_of(candidate)(self._context, response, tuple(log))

    @property
    def fairness(self) -> pd.DataFrame:
        """A row for each `rater` or engine, `trait` and `group`; none without subgroups.

        `bias` is in points, below 0 where the group gets less than others for the same quality,
        and lies between `bias_low` and `bias_high`. A bias under `could_miss` may go unflagged.
        """
        return fairness(self._context).fairness

    @property
    def fairness_to_keys(self) -> pd.DataFrame:
        """The whole pool's bias in each group, on validity papers: what all raters may share."""
        return fairness(self._context).fairness_to_keys

    @property
    def fairness_notes(self) -> tuple[str, ...]:
        """Those of `notes` that say what `fairness` leaves out."""
        return fairness(self._context).notes

    @property
    def groups(self) -> pd.DataFrame:
        """The groups of raters that shared responses link."""
        return linking(self._context).groups

    @property
    def advice(self) -> pd.DataFrame:
        """Extra reads that would join groups, or make a reliability or a verdict possible."""
        return linking(self._context).advice

    @property
    def engines(self) -> pd.DataFrame:
        """A row for each engine, by name: figures against people, a `verdict` and a `message`."""
        return engines(self._context).engines

    def engines_by(self, by: EngineBreakdown) -> pd.DataFrame:
        """Engines by "task", "criterion", "subgroup" or "score": `result.engines_by("task")`."""
        require_one_of("by", by, get_args(EngineBreakdown))
        return getattr(engines(self._context), f"engines_by_{by}")

    @property
    def engine_shifts(self) -> pd.DataFrame:
        """A row for each step in an engine's level against people's. It needs times."""
        return engine_watch(self._context).engine_shifts

    @property
    def engine_trend(self) -> pd.DataFrame:
        """Each engine's level against people's, period by period. It needs times."""
        return engine_watch(self._context).engine_trend

    @property
    def validity(self) -> Validity | None:
        """Scores against the key; None without validity papers."""
        return validity(self._context).validity

    @property
    def qualifying(self) -> Qualifying:
        """Pass or fail on each set: `attempts`, and each rater's `standings`."""
        return qualifying(self._context)

    @property
    def rolling(self) -> Rolling | None:
        """Whom the rolling rule stops; None without the rule or timed validity reads."""
        return rolling(self._context).rolling

    @property
    def back_reading(self) -> BackReading | None:
        """What back-reads found, of `raters` and of `leaders`; None without back-reads."""
        return back_reading(self._context).back_reading

    def daily(self, by: Breakdown = "rater") -> pd.DataFrame:
        """Reads, pace, agreement and the share of each score: `result.daily("team")`.

        `by` says what a row is: a "rater", "team", "task" or "criterion", or the "pool".
        """
        return broken_down(self._context, by)

    def trend(self, rater: str | None = None) -> pd.DataFrame:
        """Agreement, level, pace and validity, with a row for each period: `result.trend("R03")`.

        `rater` is a name, or None for the pool. Ratings without times give no rows.
        """
        name = None if rater is None else self.rater(rater).name
        return trend_of(self._context, name)

    @property
    def standards(self) -> pd.DataFrame:
        """A row for each rater and standard in `settings`: meets, misses or too few to tell."""
        return compliance(self._context).standards

    @property
    def queue(self) -> pd.DataFrame:
        """A row for each paper to read again: the `required`, then those most worth a read."""
        return queue(self._context).queue

    def to_read_again(
        self, spare: int | None = None, raters: Iterable[str] = (), teams: Iterable[str] = ()
    ) -> pd.DataFrame:
        """The `queue` of the papers that these `raters` and `teams` read; none means all.

        It has every required paper, and at most `spare` more: `to_read_again(5, teams=["North"])`.
        """
        return self._context.version_of(to_read_again)(self._context, spare, raters, teams)
