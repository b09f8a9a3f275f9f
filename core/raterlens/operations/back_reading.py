"""What back-reads found: for each rater, and of the leaders who made them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterlens.findings import Findings
from raterlens.numerics.groups import Groups
from raterlens.operations.counted import on_each_criterion
from raterlens.operations.leaders import compare_leaders
from raterlens.operations.pool_drift import MATTERS
from raterlens.ratings import Ratings, ReadType
from raterlens.topics import Context, topic


@dataclass(frozen=True, eq=False, repr=False)
class BackReading:
    """Each rater against the back-reads of their work, and each leader against the others."""

    raters: pd.DataFrame
    leaders: pd.DataFrame


@dataclass(frozen=True, eq=False)
class BackReadingFindings(Findings):
    back_reading: BackReading | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        if (found := self.back_reading) is None:
            return {}
        return {"back_read_raters": found.raters, "back_read_leaders": found.leaders}


@topic(BackReadingFindings)
def back_reading(context: Context) -> BackReadingFindings:
    """The figures on back-reads; nothing where no live read of someone else's has one."""
    ratings = context.ratings
    if not (ratings.read_type == ReadType.BACKREAD).any() or ratings.settings.read.positions:
        return BackReadingFindings()
    reads, checks = _reads_and_checks(ratings)
    pairs = reads.merge(checks, on="cell").query("rater != leader")
    if pairs.empty:
        return BackReadingFindings()
    pairs = _compared(pairs)
    raters, leaders = _by_rater(reads, pairs), _by_leader(pairs)
    spread = float(np.sqrt((reads["centred"] ** 2).mean()))
    leaders = leaders.join(compare_leaders(_by_paper(reads, pairs), MATTERS * spread))
    leaders["verdict"] = leaders["verdict"].fillna("too few to tell")
    raters.index = ratings.rater.labels[raters.index].rename("rater")
    leaders.index = ratings.rater.labels[leaders.index].rename("leader")
    return BackReadingFindings(BackReading(raters, leaders))


def _reads_and_checks(ratings: Ratings) -> tuple[pd.DataFrame, pd.DataFrame]:
    """People's first live scores, and each leader's latest back-read of each cell."""
    rows = pd.DataFrame(
        {
            "cell": Groups.of(ratings.response.codes, ratings.item).index,
            "paper": Groups.of(ratings.response.codes, ratings.task.codes).index,
            "item": ratings.item,
            "rater": ratings.rater.codes,
            "score": ratings.score,
            "step": ratings.category_step,
            "time": 0 if ratings.time is None else ratings.time,
        }
    )
    is_live = (ratings.read_type <= ReadType.SECOND) & ~ratings.is_validity_read
    is_live &= (ratings.reading == 0) & ~ratings.is_engine[ratings.rater.codes]
    reads = rows[is_live].drop(columns="time")
    reads["centred"] = reads["score"] - reads.groupby("item")["score"].transform("mean")
    checks = rows.loc[ratings.read_type == ReadType.BACKREAD, ["cell", "rater", "score", "time"]]
    if len(ratings.rulings):
        checks = pd.concat([_coded_checks(ratings, rows), checks])
    checks = checks.drop_duplicates(["cell", "rater"], keep="last")
    return reads, checks.rename(columns={"rater": "leader", "score": "check"})


def _coded_checks(ratings: Ratings, rows: pd.DataFrame) -> pd.DataFrame:
    """A check with no score for each cell to which a back-read gave a condition code."""
    codes = ratings.rulings.query("read_type == 'backread'")
    near = np.flatnonzero(ratings.response.labels.isin(codes["response"])[ratings.response.codes])
    facets = {name: getattr(ratings, name) for name in ("response", "task", "criterion")}
    cells = pd.DataFrame({name: own.labels[own.codes[near]] for name, own in facets.items()})
    cells["cell"] = rows["cell"].to_numpy()[near]
    found = on_each_criterion(codes, cells).merge(cells, on=list(facets))
    leader = ratings.rater.labels.get_indexer(pd.Index(found["rater"]))
    checks = found[["cell"]].assign(rater=leader, score=np.nan, time=found.get("time", 0))
    return checks[leader >= 0]


def _compared(pairs: pd.DataFrame) -> pd.DataFrame:
    """The pairs of a score and its back-read, with how they differ. A code differs from all."""
    gap = pairs["score"] - pairs["check"]
    steps, blank = (gap.abs() / pairs["step"]).round(6), pairs["step"] * 0
    return pairs.assign(
        gap=gap,
        differs=~(gap.abs() <= 1e-9),
        exact=blank + (steps == 0),
        adjacent=blank + ((steps > 0) & (steps <= 1)),
    )


def _agreement(pairs: pd.DataFrame, by: str) -> pd.DataFrame:
    """Papers checked and overturned, and the agreement of their scores."""
    papers = pairs.groupby([by, "paper"])["differs"].any().groupby(by)
    counts = papers.agg(back_reads="size", overturned="sum", overturned_share="mean")
    return counts.join(pairs.groupby(by)[["exact", "adjacent", "gap"]].mean())


def _by_rater(reads: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Every rater, checked or not. Where two leaders checked a score, the later one stands."""
    latest = pairs.sort_values("time", kind="stable", na_position="first")
    found = _agreement(latest.drop_duplicates(["cell", "rater"], keep="last"), "rater")
    table = reads.groupby("rater")["paper"].nunique().to_frame("reads").join(found)
    counts = ["back_reads", "overturned"]
    table[counts] = table[counts].fillna(0).astype(int)
    table.insert(2, "share", table["back_reads"] / table["reads"])
    return table


def _by_leader(pairs: pd.DataFrame) -> pd.DataFrame:
    table = _agreement(pairs, "leader")
    table.insert(1, "raters", pairs.groupby("leader")["rater"].nunique())
    return table.assign(gap=-table["gap"])


def _by_paper(reads: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """What `compare_leaders` takes: a row for each leader, rater and paper."""
    pairs = pairs.dropna(subset="gap")
    papers = pairs.groupby(["leader", "rater", "paper"], as_index=False)[["gap", "centred"]].mean()
    usual = papers["rater"].map(reads.groupby("rater")["centred"].mean())
    return papers.assign(change=-papers["gap"], usual=usual, chosen=papers["centred"] - usual)
