"""What every flag shares: its record, and the bar that its evidence must clear."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from raterlens.arrays import Bools, Floats, ratio

FEWEST_RESPONSES = 10
"""No flag rests on fewer shared responses than this."""
ENOUGH_TO_CLEAR = 30
"""On fewer shared responses than this, a rater without a flag is not yet called fine."""
_ALPHA_PER_KIND = 0.01
"""Every test is against the edge of normal variation, so a sound pool spends little of this."""
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("rater", "kind", "partner", "scope"), "str"),
    **{"size": float, "unit": "str", "evidence": float, "responses": int},
    **{"began": "datetime64[us]", "ended": "datetime64[us]", "message": "str"},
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
    return pd.DataFrame(
        {name: pd.array([getattr(f, name) for f in ordered], kind) for name, kind in _TYPES.items()}
    )


def statuses(names: pd.Index, flags: list[Flag], shared: Floats, judged: Bools) -> list[str]:
    """A rater is not judged where no number of such reads would bring a verdict."""
    current = {name for flag in flags if flag.ended is None for name in (flag.rater, flag.partner)}
    flagged = np.array([name in current for name in names.tolist()])
    cases = {"flagged": flagged, "not judged": ~judged, "fine": shared >= ENOUGH_TO_CLEAR}
    return np.select(list(cases.values()), list(cases), "too few to tell").tolist()


def in_points(size: float) -> str:
    """A size as a table leader would say it, without its sign."""
    digits = 2 if abs(size) < 0.2 else 1 if abs(size) < 10 else 0
    return f"{abs(size):.{digits}f} points"


def in_words(moment: pd.Timestamp) -> str:
    day = f"{moment.day} {moment:%B}"
    return day if moment == moment.normalize() else f"{moment:%H:%M} on {day}"
