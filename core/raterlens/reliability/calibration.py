"""What the raters mean for candidates: calibrated scores, pass marks and the worth of a read."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from raterlens.errors import InputError
from raterlens.groups import Groups
from raterlens.ratings import Ratings, ReadType
from raterlens.reliability.pooled import Pooled

_MOST_READS_SHOWN = 5
_FEW_PAPERS = 0.1
_IN_DOUBT = 0.25
"""The chance that other raters would have given the other result, from which it is listed."""


def usual_and_largest_shift(scores: pd.DataFrame) -> tuple[float, float]:
    """How far calibration moves the middle response's score, and any, in points."""
    moved = (scores["calibrated"] - scores["raw"]).abs()
    return float(moved.median()), float(moved.max())


def chance_of_passing(scores: pd.DataFrame, mark: float) -> pd.Series:
    return pd.Series(ndtr((scores["calibrated"] - mark) / scores["se"]), scores.index)


def mark_range(ratings: Ratings) -> tuple[float, float]:
    """The lowest and the highest mean score that a response can get.

    A few responses that were scored only in part, on the longest scale say, do not widen it.
    """
    ends = np.array([(scale.low, scale.high) for scale in ratings.scales], dtype=float)
    blind = ratings.take(ratings.read_type <= ReadType.SECOND) if len(ends) > 1 else None
    if blind is None or not len(blind):
        return float(ends[:, 0].min()), float(ends[:, 1].max())
    lows, highs = map(Groups.of(blind.response.codes).mean, ends[blind.scale].T)
    low = np.quantile(lows, _FEW_PAPERS, method="lower")
    high = np.quantile(highs, 1 - _FEW_PAPERS, method="higher")
    # Rounded inwards, so that an end can be typed as it is shown.
    return float(np.ceil(round(low * 100, 6)) / 100), float(np.floor(round(high * 100, 6)) / 100)


def at_pass_mark(scores: pd.DataFrame, mark: float, ratings: Ratings) -> pd.DataFrame:
    """The responses whose result depends on their raters, the most doubtful first."""
    low, high = mark_range(ratings)
    if not isinstance(mark, int | float | np.number) or not low <= mark <= high:
        raise InputError(f"The pass mark must be a mean score, from {low:g} to {high:g}.")
    if scores["calibrated"].isna().all():
        raise InputError(
            "Whose result depends on their raters cannot be told: that needs several responses "
            "scored by two raters, with scores that vary."
        )
    # A mean of scores that lands on the mark passes, whatever rounding did to it.
    passes = scores["raw"] >= mark - 1e-9
    passing = chance_of_passing(scores, mark)
    table = scores.assign(
        passes=passes,
        passes_calibrated=scores["calibrated"] >= mark - 1e-9,
        chance_wrong=passing.where(~passes, 1 - passing),
    )
    listed = table[table["chance_wrong"] >= _IN_DOUBT]
    return listed.sort_values("chance_wrong", ascending=False, kind="stable")


def readers_per_paper(ratings: Ratings, ignore: tuple[str, ...]) -> int:
    blind = ratings.take(ratings.read_type <= ReadType.SECOND)
    # Raters who divide a paper's criteria between them are one reading of it, not several.
    cell = [name for name in ("response", "task", "criterion") if name not in ignore]
    reads = pd.DataFrame({name: getattr(blind, name).codes for name in (*cell, "rater")})
    readers = reads.drop_duplicates().groupby(cell).size()
    return int(readers.quantile(_FEW_PAPERS, interpolation="lower")) if len(readers) else 1


def worth_of_reads(pooled: Pooled | None, reaching: int = 1) -> pd.DataFrame:
    """Reliability and standard error of a paper's mean score, by the number of its readers."""
    count = np.arange(1, max(reaching, _MOST_READS_SHOWN) + 1)
    table = pd.DataFrame(index=pd.Index(count, name="reads"))
    if pooled is None:
        return table.assign(reliability=np.nan, se=np.nan, reliability_calibrated=np.nan)
    reads = pooled.reads
    share = reads.by_rater / len(reads)
    loading, noise = share @ pooled.loading, share @ pooled.error
    level = reads.levels.shrunk - share @ reads.levels.shrunk
    # Left uncorrected, raters' levels and spreads are error too.
    error = noise + share @ level**2 + share @ (pooled.loading - loading) ** 2
    return table.assign(
        reliability=loading**2 / (loading**2 + error / count),
        se=np.sqrt(error / count),
        reliability_calibrated=loading**2 / (loading**2 + noise / count),
    )
