"""What every flag shares: its record, and the bar that its evidence must clear."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from raterlens.numerics.arrays import Bools, Floats, Ints, ratio
from raterlens.ratings import Ratings, ReadType

FEWEST_RESPONSES = 10
"""Nobody is called fine on fewer checked responses than this, or flagged by a single test."""
ENOUGH_FOR_A_VERDICT = 30
"""About this many shared responses rule out the documented faults in a sound rater."""
OFF_AS_LEADER = "leader_level"
"""The kind of flag that concerns someone's back-reads, and none of their other work."""
_ALPHA_PER_KIND = 0.01
"""Every test is against the edge of normal variation, so a sound pool spends little of this."""
_TEXT, _TIME = pd.StringDtype(na_value=np.nan), np.dtype("datetime64[us]")
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("rater", "kind", "partner", "scope"), _TEXT),
    **{"size": float, "unit": _TEXT, "evidence": float, "responses": int},
    **{"began": _TIME, "ended": _TIME, "message": _TEXT},
}


@dataclass(frozen=True)
class Flag:
    rater: str
    kind: str
    size: float
    unit: str
    evidence: float
    """Standard errors beyond what sound raters show."""
    responses: int
    message: str
    partner: str | None = None
    scope: str | None = None
    """The criterion or task, where the fault is confined to one."""
    began: pd.Timestamp | None = None
    ended: pd.Timestamp | None = None


def bar(tests: int, responses: ArrayLike, df_share: float = 1) -> Floats:
    """The evidence needed when this many are looked at (Bonferroni, on Student's t)."""
    counts, position = np.unique(np.clip(responses, 2, 1000), return_inverse=True)
    needed = -stdtrit((counts - 1) * df_share, _ALPHA_PER_KIND / max(tests, 1))
    return np.where(np.greater_equal(responses, FEWEST_RESPONSES), needed[position], np.inf)


def wilson(share: Floats, count: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a share."""
    pull = ratio(1.96**2, count)
    reach = np.sqrt(pull * (share * (1 - share)).clip(0) + pull**2 / 4)
    return (share + pull / 2 - reach) / (1 + pull), (share + pull / 2 + reach) / (1 + pull)


def flag_table(flags: list[Flag]) -> pd.DataFrame:
    """A row a flag: those still going on first, and the strongest evidence first among them."""
    ordered = sorted(flags, key=lambda flag: (flag.ended is not None, -flag.evidence))
    return _as_rows(ordered) if ordered else _NO_FLAGS.copy(deep=False)


def _as_rows(flags: list[Flag]) -> pd.DataFrame:
    columns = {
        name: pd.array([getattr(flag, name) for flag in flags], kind)
        for name, kind in _TYPES.items()
    }
    return pd.DataFrame(columns, copy=False)


_NO_FLAGS = _as_rows([])


def covered_by(flag: Mapping[Any, Any] | pd.Series, ratings: Ratings, rows: Ints) -> Bools:
    """Which of its rater's `rows` lie in a flag's stretch, criterion or task."""
    if flag["kind"] == OFF_AS_LEADER:
        return ratings.read_type[rows] == ReadType.BACKREAD
    if pd.notna(flag["scope"]):
        is_task = flag["kind"] == "task_bias" or flag["scope"] not in ratings.criterion.labels
        facet = ratings.task if is_task else ratings.criterion
        return facet.labels[facet.codes[rows]] == flag["scope"]
    if pd.isna(flag["began"]) or ratings.time is None:
        return np.ones(len(rows), dtype=bool)
    time = pd.DatetimeIndex(ratings.time[rows])
    return (time >= flag["began"]) & ~(time >= flag["ended"])
