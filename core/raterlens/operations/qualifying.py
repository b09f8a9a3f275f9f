"""Pass or fail on practice, qualification and calibration sets, by the programme's plain rule."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterlens.errors import InputError
from raterlens.findings import Findings, table
from raterlens.key_rules import SetRule
from raterlens.operations.counted import on_each_criterion
from raterlens.ratings import Ratings
from raterlens.settings import Settings
from raterlens.settings_file import SettingsSource, load_settings
from raterlens.topics import Context, topic

_SET = ["rater", "kind", "set_order", "set"]
_OCCASION = [*_SET, "occasion"]
_PAPER = ["response", "task"]
_ATTEMPT = [*_SET, "attempt"]
_ATTEMPTS = (
    *("rater", "kind", "set", "attempt", "result", "matched", "papers", "needed", "size"),
    *("furthest", "bias", "finished"),
)
_STANDINGS = ("rater", "kind", "result", "attempts", "passes", "live_reads")
_BREAK = pd.Timedelta(hours=8)
"""Longer than any pause within a working day."""
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Qualifying(Findings):
    """`attempts` has a row for each rater, set and attempt; `standings` for each rater and kind."""

    attempts: pd.DataFrame = table(*_ATTEMPTS)
    standings: pd.DataFrame = table(*_STANDINGS)

    def tables(self) -> dict[str, pd.DataFrame]:
        made = {"qualifying_attempts": self.attempts, "qualifying_raters": self.standings}
        return made if len(self.attempts) else {}


def qualify(ratings: Ratings, settings: SettingsSource | None = None) -> Qualifying:
    """Each attempt at a set, and where each rater stands. It needs no live rating.

    A `result` is "pass" or "fail" once the remaining papers cannot change it, and otherwise
    "incomplete", "no key" or "no rule". The rules are those of `settings`, or else of `read`.

    Example:
        >>> from raterlens import SetRule, Settings, read
        >>> rows = {"response": [*"abc"], "score": [1, 2, 4], "true_score": [1, 2, 3]}
        >>> ratings = read(pd.DataFrame(rows).assign(rater="Ann", read_type="Qualification"))
        >>> qualify(ratings, Settings(qualification=SetRule(2, 3))).attempts["result"].tolist()
        ['pass']
    """
    if not isinstance(ratings, Ratings):
        raise InputError("qualify takes what raterlens.read returns: qualify(read(source)).")
    if ratings.training.empty:
        return Qualifying()
    chosen = ratings.settings if settings is None else load_settings(settings)
    if ratings.is_ordered:
        attempts = _attempts(ratings.training, chosen)
    else:
        attempts = _attempts(ratings.training, chosen.with_exact_rules())
        attempts = attempts.assign(furthest=np.nan, bias=np.nan)
    return Qualifying(attempts, _standings(attempts, ratings))


@topic(Qualifying)
def qualifying(context: Context) -> Qualifying:
    """`qualify`, by the analysis's rules."""
    return qualify(context.ratings, context.settings)


def _attempts(training: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    parts = []
    for kind, reads in _with_codes_keyed(training).groupby("kind"):
        rule: SetRule | None = getattr(settings, str(kind))
        parts.append(_judged(_counted(_in_attempts(reads, rule), rule), rule))
    attempts = pd.concat(parts).sort_values(["rater", "finished", "set_order", "attempt"])
    return attempts[list(_ATTEMPTS)].reset_index(drop=True)


def _with_codes_keyed(reads: pd.DataFrame) -> pd.DataFrame:
    """The reads with a whole paper's code on each criterion, beside the key that others had."""
    scores = reads[is_score := reads["score"].notna()]
    reads = pd.concat([scores, on_each_criterion(reads[~is_score], scores)], ignore_index=True)
    key = reads.groupby([*_PAPER, "criterion"])["true_score"].transform("first")
    return reads.assign(true_score=reads["true_score"].fillna(key.where(reads["score"].isna())))


def _in_attempts(reads: pd.DataFrame, rule: SetRule | None) -> pd.DataFrame:
    """The reads with their `attempt`: a new one where stated, or where the papers come round."""
    size = rule.of if rule else 1
    reads = _with_rounds(_corrected(_with_rounds(reads)))
    reads["again"] = _round_by_time(reads, size).where(reads["time"].notna(), reads["again"])
    run = reads.groupby([*_OCCASION, "again"]).ngroup()
    reads = reads.assign(run=run).sort_values("run", kind="stable")
    opens = reads["run"].diff().ne(0) | _after_a_whole_set(reads, size)
    sets = [reads[key] for key in _SET]
    seen = opens.groupby(sets).cumsum()
    # An export may lack the earlier attempts.
    unseen = (reads["stated_attempt"] - seen).clip(lower=0).groupby(sets).cummax()
    return reads.assign(attempt=seen + unseen)


def _with_rounds(reads: pd.DataFrame) -> pd.DataFrame:
    """The reads as they were made, with how often each cell had come round before as `again`.

    A `sitting` is a stretch of an occasion that has no night's break in it.
    """
    reads = reads.sort_values("time", kind="stable")
    again = reads.groupby([*_OCCASION, *_PAPER, "criterion"]).cumcount()
    reads = reads.assign(again=again).sort_values([*_OCCASION, "time", "again", *_PAPER])
    opens = ~reads.duplicated(_OCCASION) | (reads["time"].diff() >= _BREAK)
    return reads.assign(sitting=opens.cumsum())


def _corrected(reads: pd.DataFrame) -> pd.DataFrame:
    """The reads less those put right in mid-set: of the only paper to be read twice in a sitting.

    If it is the sitting's last, it may as well begin a retake, which must mend no failed attempt.
    """
    paper, sitting = reads.groupby(_PAPER).ngroup(), reads["sitting"]
    is_replaced = reads.duplicated(["sitting", *_PAPER, "criterion"], "last")
    is_alone = paper.where(is_replaced).groupby(sitting).transform("nunique") == 1
    goes_on = paper.groupby(sitting).transform("last") != paper
    return reads[~(is_replaced & is_alone & goes_on)]


def _round_by_time(reads: pd.DataFrame, size: int) -> pd.Series:
    """Each read's round. A retake may bring in new papers, which only their times can place.

    They are in the latest round, or else open the next, if that begins in the same sitting and
    the latest was a whole set before it.
    """
    so_far, sitting = reads.groupby(_OCCASION)["again"].cummax(), reads["sitting"]
    rounds = reads.assign(again=so_far)
    is_new = ~rounds.duplicated([*_OCCASION, "again", *_PAPER])
    done = rounds.assign(is_new=is_new).groupby([*_OCCASION, "again"])["is_new"].cumsum() - is_new
    was_whole = done.groupby([sitting, so_far]).transform("first") >= size
    return so_far + (was_whole & (so_far < so_far.groupby(sitting).transform("max")))


def _after_a_whole_set(reads: pd.DataFrame, size: int) -> pd.Series:
    """Whether each read is the first after a night's break, in a set with no name of its own.

    A break in the middle of a set starts nothing.
    """
    is_break = (reads.groupby("run")["sitting"].diff() > 0) & ~reads["is_named"]
    is_new = ~reads.duplicated(["run", "response", "task"])
    in_run = is_new.groupby(reads["run"]).cumsum().shift()
    in_sitting = is_new.groupby([reads["run"], is_break.cumsum()]).cumsum().shift()
    return is_break & ((in_sitting >= size) | (in_run % size == 0))


def _counted(reads: pd.DataFrame, rule: SetRule | None) -> pd.DataFrame:
    """For each attempt, its finished keyed papers and how many matched on the weakest criterion.

    A paper is finished with as many criteria as its readers usually give. A code is a miss.
    """
    miss, is_keyed = reads["score"] - reads["true_score"], reads["true_score"].notna()
    reads = reads.assign(miss=miss, distance=miss.abs(), is_keyed=is_keyed)
    given = reads.groupby([*_ATTEMPT, *_PAPER])["is_keyed"].transform("sum")
    is_first = ~reads.duplicated([*_ATTEMPT, *_PAPER, "is_keyed"]) & is_keyed
    usual = given.where(is_first).groupby([reads[key] for key in _PAPER]).transform("median")
    is_finished = is_keyed & (given >= np.floor(usual))
    is_close = miss.abs() <= (rule.tolerance if rule else 0) + _ROUNDING
    reads = reads.assign(is_paper=is_first & is_finished, is_out=is_finished & ~is_close)
    counts = reads.groupby(_ATTEMPT).agg(
        has_key=("is_keyed", "any"),
        papers=("is_paper", "sum"),
        furthest=("distance", "max"),
        bias=("miss", "mean"),
        finished=("time", "max"),
    )
    out = reads.groupby([*_ATTEMPT, "criterion"])["is_out"].sum().groupby(_ATTEMPT).max()
    return counts.assign(matched=counts["papers"] - out).reset_index()


def _judged(attempts: pd.DataFrame, rule: SetRule | None) -> pd.DataFrame:
    papers, matched = attempts["papers"], attempts["matched"]
    if rule is None:
        result = np.where(attempts["has_key"], "no rule", "no key")
        return attempts.assign(result=result, needed=np.nan, size=np.nan)
    usual = np.floor(papers.groupby(attempts["set_order"]).transform("median"))
    size = np.maximum(papers, usual).clip(lower=rule.of)
    needed, left = -(-size * rule.at_least // rule.of), size - papers
    limit = np.inf if rule.limit is None else rule.limit
    cases = {
        "no key": ~attempts["has_key"],
        "fail": (matched + left < needed) | (attempts["furthest"] > limit + _ROUNDING),
        "pass": (matched >= needed) & ((left == 0) | (rule.limit is None)),
    }
    result = np.select(list(cases.values()), list(cases), "incomplete")
    return attempts.assign(result=result, needed=needed, size=size)


def _standings(attempts: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """One passed qualification set qualifies. Of the other kinds, the latest attempt stands."""
    standings = (
        attempts.assign(is_pass=attempts["result"] == "pass")
        .groupby(["rater", "kind"], as_index=False)
        .agg(result=("result", "last"), attempts=("result", "size"), passes=("is_pass", "sum"))
    )
    is_qualified = (standings["kind"] == "qualification") & (standings["passes"] > 0)
    rater = ratings.rater
    live = pd.Series(ratings.reads_by(rater.codes, rater.size), rater.labels)
    return standings.assign(
        result=standings["result"].mask(is_qualified, "pass"),
        live_reads=live.reindex(standings["rater"], fill_value=0).to_numpy(),
    )
