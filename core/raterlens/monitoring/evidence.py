"""What every flag shares: its record, and the bar that its evidence must clear."""

from dataclasses import astuple, dataclass, fields

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from raterlens.arrays import Bools, Floats

FEWEST_RESPONSES = 10
"""No flag rests on fewer shared responses than this."""
ENOUGH_TO_CLEAR = 30
"""On fewer shared responses than this, a rater without a flag is not yet called fine."""
_ALPHA_PER_KIND = 0.01
"""Every test is against the edge of normal variation, so a sound pool spends little of this."""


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


def bar(tests: int, responses: ArrayLike) -> Floats:
    """The evidence needed when this many are looked at (Bonferroni, on Student's t)."""
    counts, position = np.unique(np.clip(responses, 2, 1000), return_inverse=True)
    needed = -stdtrit(counts - 1, _ALPHA_PER_KIND / max(tests, 1))
    return np.where(np.greater_equal(responses, FEWEST_RESPONSES), needed[position], np.inf)


def flag_table(flags: list[Flag]) -> pd.DataFrame:
    """A row a flag, the strongest evidence first."""
    ordered = sorted(flags, key=lambda flag: -flag.evidence)
    table = pd.DataFrame(map(astuple, ordered), columns=[field.name for field in fields(Flag)])
    text = dict.fromkeys(("rater", "kind", "partner", "scope", "unit", "message"), "str")
    table = table.astype(text | {"size": "float", "evidence": "float", "responses": "int"})
    return table[
        ["rater", "kind", "partner", "scope", "size", "unit", "evidence", "responses", "message"]
    ]


def statuses(names: pd.Index, flags: pd.DataFrame, shared: Floats, judged: Bools) -> list[str]:
    """A rater is not judged where no number of such reads would bring a verdict."""
    flagged = names.isin(flags["rater"]) | names.isin(flags["partner"])
    cases = {"flagged": flagged, "not judged": ~judged, "fine": shared >= ENOUGH_TO_CLEAR}
    return np.select(list(cases.values()), list(cases), "too few to tell").tolist()


def in_points(size: float) -> str:
    """A size as a table leader would say it, without its sign."""
    digits = 2 if abs(size) < 0.2 else 1 if abs(size) < 10 else 0
    return f"{abs(size):.{digits}f} points"
