"""The verdict on each rater: every flag, their status, their level and their rank."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import number_groups
from raterlens.agreement.peers import peer_comparisons, peer_meetings
from raterlens.findings import Findings, figures, unconverged
from raterlens.numerics.arrays import Bools
from raterlens.rasch.topic import fitted_model
from raterlens.reliability.reads import peer_reads
from raterlens.reliability.topic import Reliability, classical_estimates, reliability
from raterlens.topics import Context, once, topic
from raterlens.verdicts.adjudicators import unlabelled_adjudicators
from raterlens.verdicts.assessment import RANKING, Assessment
from raterlens.verdicts.evidence import times
from raterlens.verdicts.flags import Flag, flag_table
from raterlens.verdicts.following import followers
from raterlens.verdicts.gathering import Gathering
from raterlens.verdicts.interactions import Interaction, interactions
from raterlens.verdicts.machines import machine_flags
from raterlens.verdicts.outsiders import between_clusters, consistent_with_self
from raterlens.verdicts.pace import pace
from raterlens.verdicts.subgroup_bias import subgroup_flags
from raterlens.wording import listed


@dataclass(frozen=True, eq=False)
class Verdicts(Findings):
    RATERS = (
        *figures("checked", after="shared"),
        *figures("level", after="sd", needs="check"),
        *figures(*RANKING, after="retest_responses", needs="check", is_personal=True),
        *figures("compared_group", after="rank_high", needs="check", is_label=True),
        *figures("status", is_label=True),
    )
    SUMMARY = figures("compared_groups", "verdicts_converged", after="clusters")

    flags: pd.DataFrame = field(default_factory=lambda: flag_table([]))


@topic(Verdicts, "Weighing the evidence")
def verdicts(context: Context) -> Verdicts:
    """The flags, and each rater's status, level, typical error and rank."""
    assessed, names = assessment(context), context.ratings.rater.labels
    if context.ratings.settings.read.positions:
        found = _figures(assessed, np.zeros(len(names), dtype=bool))
        return Verdicts(raters={"status": "not judged"}).including(found)
    machines, converged = _machine_flags(_following_quality(_people(context), assessed))
    following = followers(context)
    flags = assessed.flags(unevenness(context).interactions, machines)
    machines, converged = [*machines, *following.flags], converged and following.converged
    flags = _every_flag(context, flags, machines)
    is_dependent = names.isin([name for flag in machines for name in (flag.rater, flag.partner)])
    return Verdicts(
        flag_table(flags),
        raters={"status": assessed.statuses(flags)},
        notes=tuple(_notes(context)),
        unconverged=unconverged(copying=converged),
    ).including(_figures(assessed, is_dependent))


@dataclass(frozen=True, eq=False)
class Unevenness(Findings):
    interactions: tuple[Interaction, ...] = ()


@topic(Unevenness, "Comparing criteria and tasks")
def unevenness(context: Context) -> Unevenness:
    """Who is off on one criterion or task. It needs no model, so it can run while one is fitted."""
    return Unevenness(tuple(interactions(_gathered(context))))


@once
def assessment(context: Context) -> Assessment:
    """The model of all the evidence, fitted."""
    return Assessment(_gathered(context))


@once
def _gathered(context: Context) -> Gathering:
    people = _people(context)
    reads, classical = peer_reads(people), classical_estimates(people)
    cluster = classical.cluster_if_split if classical else None
    return Gathering(context.ratings, reads, unlabelled_adjudicators(reads), cluster)


def _people(context: Context) -> Context:
    """The context that verdicts rest on: one whose peers include no engine."""
    counts_engines = context.settings.method == "jmle" and context.ratings.is_engine.any()
    return _by_default_method(context) if counts_engines else context


@once
def _by_default_method(context: Context) -> Context:
    return Context(context.ratings, replace(context.settings, method="pairwise"))


def _following_quality(people: Context, assessed: Assessment) -> Context:
    """The context less any stretch in which a rater's scores did not follow the papers' quality.

    Such scores raise the disagreement that is expected of everyone, so that the sound seem to copy.
    """
    if not (astray := [f for f in assessed.detection.faults if not f.follows_quality]):
        return people
    ratings = people.ratings
    time, is_kept = times(ratings), np.ones(len(ratings), dtype=bool)
    for fault in astray:
        rows = ratings.rater.rows_of(fault.rater)
        is_kept[rows[fault.covers(time[rows])]] = False
    return Context(ratings.take(is_kept), people.settings)


def _every_flag(context: Context, of_model: list[Flag], machines: list[Flag]) -> list[Flag]:
    """The model's flags, then those of each test of its own."""
    people, assessed = _people(context), assessment(context)
    found = reliability(people)
    flags = [_careless_or_apart(flag, found) for flag in of_model]
    flags += [*machines, *pace(context).flags, *subgroup_flags(context)]
    if found.structure is not None:
        shared = peer_meetings(people).shared_responses
        flags += between_clusters(found.structure, shared, assessed.pool.has_colleagues)
    return flags


def _machine_flags(people: Context) -> tuple[list[Flag], bool]:
    """The flags for agreeing too well, and whether every fit behind them converged."""
    default, classical = fitted_model(people, "pairwise"), classical_estimates(people)
    if isinstance(default, str) or classical is None:
        return [], True
    return machine_flags(
        default, peer_reads(people), peer_comparisons(people), classical.cluster_if_split
    )


def _careless_or_apart(flag: Flag, found: Reliability) -> Flag:
    """The flag, as "apart" if it was "erratic" and re-reads show the rater to be consistent."""
    if flag.kind != "erratic" or flag.began is not None or found.precision is None:
        return flag
    pooled = found.precision.within_clusters[0]
    rater = pooled.reads.meetings.ratings.rater.labels.get_loc(flag.rater)
    everyone = pooled.reliability()
    retest, papers = (float(found.raters[name][rater]) for name in ("retest", "retest_responses"))
    own = float(everyone[rater])
    return consistent_with_self(flag, retest, papers, pooled.usual(everyone), own)


def _figures(assessed: Assessment, is_dependent: Bools) -> Findings:
    checked, converged = assessed.pool.checked_reads, assessed.detection.converged
    groups = number_groups(assessed.pool.group, checked > 0)
    raters = {"checked": checked.astype(int), "compared_group": groups}
    found = Findings(
        raters=raters | (assessed.standing(is_dependent, groups) if checked.any() else {}),
        summary={
            "compared_groups": int(np.nanmax(groups, initial=0)),
            "verdicts_converged": converged,
        },
        unconverged=unconverged(verdicts=converged, change_points=assessed.detection.is_settled),
    ).explain(("compared_group",), "Only a rater whose work was checked is in a group.")
    return _with_reasons(found, is_dependent) if checked.any() else found


def _with_reasons(found: Findings, is_dependent: Bools) -> Findings:
    return (
        found.explain(
            RANKING if is_dependent.any() else (),
            "Raters who may not be scoring independently, or whose work has seldom been "
            "checked, have no typical error or rank: matching a partner would flatter them.",
        )
        .explain(("level",), "A level needs work that can be set beside a colleague's or a key.")
        .explain(
            RANKING,
            "Typical error and rank are for people, among three or more whose work is checked "
            "in a way that shows whose error a disagreement is.",
        )
    )


def _notes(context: Context) -> Iterator[str]:
    assessed, ratings = assessment(context), context.ratings
    if not assessed.detection.converged:
        yield (
            "The model behind the verdicts did not converge: these ratings do not pin down "
            "every rater's habit. Only plain faults are flagged, and levels and ranks are rough."
        )
    if (assessed.is_peer & ~assessed.is_judged & ~assessed.pool.has_keys).any():
        yield (
            "Where two raters share work only with each other, or a task has fewer than three "
            "raters, the scores cannot say who is off, so none of them is flagged alone or "
            "called fine."
        )
    if assessed.is_adjudicator.any():
        names = listed(ratings.rater.labels[assessed.is_adjudicator])
        yield (
            f"The papers read by {names} are mostly ones on which "
            "two others disagreed, as an adjudicator's are. Low agreement is then to be "
            "expected, so there is no rank or verdict. A read_type column would confirm it."
        )
    precision = reliability(_people(context)).precision
    has_sides = precision and (precision.design.comparable & ~precision.design.identified).any()
    if has_sides and not ratings.is_validity_read.any():
        yield (
            "Some raters form two sides that meet only each other, as first and second readers "
            "do. Their typical errors and ranks assume that the sides are equally precise."
        )
