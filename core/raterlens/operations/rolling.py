"""A rolling rule on validity papers, and how often it would stop a sound rater of this pool."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from raterlens.findings import Findings
from raterlens.key_rules import RollingRule
from raterlens.numerics.arrays import Bools, Floats, Ints
from raterlens.operations.validity import Validity, uncorrected_codes, validity
from raterlens.ratings import MINUTES_TO_CORRECT, Ratings
from raterlens.topics import Context, topic, unselected
from raterlens.verdicts.topic import verdicts

_SIMULATED = 10_000
"""Raters, which puts a chance within half a percentage point (one standard error)."""
_LONGEST = 1_000
"""Reads that are simulated. A rater with more gets the chance for this many, which is too low."""
_FEWEST_SOUND, _FEWEST_SOUND_READS = 3, 30
_READER = ["rater", "response", "task"]


@dataclass(frozen=True, eq=False, repr=False)
class Rolling:
    """What the rule says of each rater, beside what it would say of a sound one."""

    rule: RollingRule
    raters: pd.DataFrame
    """`state` now; `out` of the `recent` reads; `reads`, `stops`, `first_stop`; `sound_chance`."""
    usual_reads: int
    """The median rater's validity reads."""
    sound_miss: float
    """The share of reads out of tolerance, among raters who were never flagged."""
    sound_chance: float
    """The chance that such a rater is stopped at least once in `usual_reads`."""
    untimed: int
    """Reads that are left out, having no time."""


@dataclass(frozen=True, eq=False)
class RollingFindings(Findings):
    rolling: Rolling | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"rolling_rule": self.rolling.raters} if self.rolling else {}


@topic(RollingFindings)
def rolling(context: Context) -> RollingFindings:
    """The rolling rule applied; nothing without a rule, or people's timed validity reads.

    It counts all reads up to the latest in view, since no filter changes what a rater's last were.
    """
    ratings, rule = context.ratings, context.settings.rolling
    if rule is None or ratings.time is None or ratings.settings.read.positions:
        return RollingFindings()
    if (keyed := validity(unselected(context)).validity) is None:
        return RollingFindings()
    reads = _in_view(_reads(keyed, rule), ratings)
    if (timed := reads.dropna(subset="time")).empty:
        return RollingFindings()
    flags, raters = verdicts(context).flags, _by_rater(timed, rule)
    is_flagged = raters.index.isin([*flags["rater"], *flags["partner"].dropna()])
    # Nothing could have flagged one who gave only codes.
    sound = raters[~is_flagged & raters.index.isin(ratings.rater.labels)]
    usual, count = int(raters["reads"].median()), raters["reads"].to_numpy()
    rates = _sound_rates(sound["misses"].to_numpy(), sound["reads"].to_numpy())
    chance = chance_of_stop(rule, rates, np.append(count, usual))
    miss = sound["misses"].sum() / sound["reads"].sum() if len(rates) else np.nan
    raters = raters.assign(sound_chance=chance[:-1])
    return RollingFindings(Rolling(rule, raters, usual, miss, chance[-1], len(reads) - len(timed)))


def chance_of_stop(rule: RollingRule, rates: Floats, reads: Ints) -> Floats:
    """For each number of reads, the share of raters with these miss rates stopped at least once.

    Simulated from a fixed seed, since the exact chain has a state for every pattern of misses.
    """
    if not len(rates):
        return np.full(len(reads), np.nan)
    length = min(int(reads.max()), _LONGEST)
    draws = np.random.default_rng(0).random((length, len(rates)), dtype=np.float32)
    misses = np.cumsum(draws < rates, axis=0, dtype=np.int16)
    misses[rule.last :] -= misses[: -rule.last].copy()
    stopped = np.logical_or.accumulate(misses >= rule.misses).mean(axis=1)
    return stopped[np.minimum(reads, length) - 1]


def _in_view(reads: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """The reads of those who have a score or a code among the ratings, up to the latest of them."""
    assert ratings.time is not None
    codes = ratings.keyed_codes.reindex(columns=["rater", "time"])
    latest = pd.DatetimeIndex(ratings.time).append(pd.DatetimeIndex(codes["time"])).max()
    is_seen = reads["rater"].isin([*ratings.rater.labels, *codes["rater"]])
    return reads[is_seen & ~(reads["time"] > latest)]


def _reads(keyed: Validity, rule: RollingRule) -> pd.DataFrame:
    """A row for each person's validity read, in order of rater and time.

    Among reads of one time, as with dates alone, the order is unknown: misses are spread evenly.
    """
    ratings = keyed.ratings
    is_out = np.abs(keyed.miss) > rule.tolerance + 1e-9
    scores = pd.DataFrame(
        {
            **{name: getattr(ratings, name).codes for name in _READER},
            "reading": ratings.reading,
            "time": np.datetime64("NaT", "us") if ratings.time is None else ratings.time,
            "is_out": is_out if ratings.is_ordered else ratings.score != keyed.key,
        }
    )
    reads = scores.groupby([*_READER, "reading"]).max().reset_index()
    reads = reads.assign(**{name: getattr(ratings, name).labels[reads[name]] for name in _READER})
    if len(codes := uncorrected_codes(keyed)):
        reads = _with_codes(reads, codes)
    reads = reads[~reads["rater"].isin(map(str, ratings.settings.read.engines or ()))]
    alike = reads.groupby(["rater", "time", "is_out"], dropna=False)["is_out"]
    turn = (alike.cumcount() + 0.5) / alike.transform("size")
    return reads.assign(turn=turn).sort_values(["rater", "time", "turn", "is_out"])


def _with_codes(reads: pd.DataFrame, codes: pd.DataFrame) -> pd.DataFrame:
    """The reads with each condition code as a miss, in one read with what was entered beside it."""
    codes = codes[[*_READER, "time"]].drop_duplicates().assign(is_out=True, is_code=True)
    rows = pd.concat([reads.assign(is_code=False), codes], ignore_index=True)
    rows = rows.sort_values([*_READER, "time"], kind="stable")
    is_near = rows.groupby(_READER)["time"].diff() <= pd.Timedelta(minutes=MINUTES_TO_CORRECT)
    joins = is_near & (rows["is_code"] | rows["is_code"].shift(fill_value=False))
    rows = rows.assign(reading=(~joins).cumsum())
    return rows.groupby([*_READER, "reading"])[["time", "is_out"]].max().reset_index()


def _by_rater(reads: pd.DataFrame, rule: RollingRule) -> pd.DataFrame:
    rater = reads["rater"]
    so_far = reads["is_out"].groupby(rater).cumsum()
    out = so_far - so_far.groupby(rater).shift(rule.last, fill_value=0)
    is_over = out >= rule.misses
    begins = is_over & ~is_over.groupby(rater).shift(fill_value=False)
    table = (
        reads.assign(out=out, begins=begins, stop=reads["time"].where(begins))
        .groupby("rater")
        .agg(
            out=("out", "last"),
            reads=("out", "size"),
            misses=("is_out", "sum"),
            stops=("begins", "sum"),
            first_stop=("stop", "min"),
        )
    )
    cases: list[Bools] = [(table["out"] >= rule.misses).to_numpy(), table["stops"].to_numpy() > 0]
    table.insert(0, "state", np.select(cases, ["stop", "stopped earlier"], "clear"))
    table.insert(2, "recent", table["reads"].clip(upper=rule.last))
    return table


def _sound_rates(misses: Floats, reads: Floats) -> Floats:
    """The miss rates of many sound raters: quantiles of a beta distribution; none if unknown.

    Its spread is what the raters' rates show beyond chance, by the analysis-of-variance estimate
    of the intraclass correlation. Half a miss is added, so that none seen is not none possible.
    """
    raters, total = len(reads), reads.sum()
    if raters < _FEWEST_SOUND or total < max(_FEWEST_SOUND_READS, raters + 1):
        return np.empty(0)
    own, mean = misses / reads, (misses.sum() + 0.5) / (total + 1)
    between = (reads * (own - misses.sum() / total) ** 2).sum() / (raters - 1)
    within = (reads * own * (1 - own)).sum() / (total - raters)
    size = (total - (reads**2).sum() / total) / (raters - 1)
    alike = (between - within) / max(between + (size - 1) * within, 1e-12)
    weight = 1 / np.clip(alike, 1e-4, 0.5) - 1
    return betaincinv(
        mean * weight, (1 - mean) * weight, (np.arange(_SIMULATED) + 0.5) / _SIMULATED
    )
