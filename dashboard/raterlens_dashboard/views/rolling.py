"""The sentences and table on the rolling rule."""

import pandas as pd

from raterlens import Analysis, counted, listed
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import Term
from raterlens_dashboard.views.common.sentences import who

STATES = {
    "stop": "\N{BLACK UP-POINTING TRIANGLE} Stop",
    "stopped earlier": "\N{WHITE CIRCLE} Stopped earlier",
    "clear": "\N{BLACK CIRCLE} Clear",
}
"""The most pressing first."""
HOW_IT_COUNTS = (
    "A read is out if any criterion is, or has a condition code. Sound raters are those never "
    "flagged, and their misses are taken to fall at random: a run of hard papers would stop more "
    "of them."
)
_OFTEN = 0.2


def in_state(result: Analysis, state: str) -> list[str]:
    """The raters of whom the rule says this."""
    if result.rolling is None:
        return []
    return list(result.rolling.raters.index[result.rolling.raters["state"] == state])


def lead(result: Analysis) -> str:
    """Whom the rule stops now, and how often it would stop a sound rater."""
    if result.settings.rolling is None:
        return "No rolling rule is set. Set one to see whom it stops, and how often by bad luck."
    if result.rolling is None:
        return "The rolling rule needs validity reads by named people, with their times."
    now, earlier = in_state(result, "stop"), in_state(result, "stopped earlier")
    others = counted(len(earlier), "other" if now else "rater")
    also = f", and would have stopped {others} earlier" if earlier else ""
    whom = listed(map(who, now)) if now else "nobody"
    return f"The rule, {result.rolling.rule}, now stops {whom}{also}. {by_chance(result)}"


def by_chance(result: Analysis) -> str:
    """How often the rule stops a sound rater."""
    assert result.rolling is not None
    chance, reads = (
        result.rolling.sound_chance,
        counted(result.rolling.usual_reads, "validity read"),
    )
    if pd.isna(chance):
        return "There are too few reads to say how often it would stop a sound rater."
    share = "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"about {chance:.0%}"
    weak = ", so a stop alone says little" if chance >= _OFTEN else ""
    return f"In {reads} it would stop {share} of this pool's sound raters at least once{weak}."


def caution(result: Analysis, names: list[str]) -> str:
    """A sentence on these stopped raters; empty if there are none."""
    return f"The rolling rule stops {listed(map(who, names))}. {by_chance(result)}" if names else ""


def note(result: Analysis) -> str:
    """What the figures rest on."""
    assert result.rolling is not None
    miss, untimed = result.rolling.sound_miss, result.rolling.untimed
    rate = "" if pd.isna(miss) else f" They are out on {miss:.1%} of reads."
    left_out = f" Left out for lack of a time: {counted(untimed, 'read')}." if untimed else ""
    return f"{HOW_IT_COUNTS}{rate}{left_out}"


def raters(result: Analysis) -> pd.DataFrame:
    """Each rater under the rule, the stopped first."""
    assert result.rolling is not None
    table = result.rolling.raters
    table = table.assign(order=table["state"].map(list(STATES).index))
    table = table.sort_values(["order", "out"], ascending=[True, False]).drop(columns="order")
    return table.assign(state=table["state"].map(STATES)).rename(columns=_SENSES)


_SENSES = {
    key: f"rolling_{key}"
    for key in ("state", "out", "recent", "misses", "stops", "first_stop", "sound_chance")
} | {"reads": "validity_reads"}
TERMS = {
    "rolling_state": Term("Rule says", "Stop, while the latest reads break the rule.", "text"),
    "rolling_out": Term("Out lately", "The latest reads that are out of tolerance.", "count"),
    "rolling_recent": Term("Of the last", "The reads that the rule now looks at.", "count"),
    "rolling_misses": Term("Out in all", "All validity reads out of tolerance.", "count"),
    "rolling_stops": Term("Stops", "How many separate times the rule was broken.", "count"),
    "rolling_first_stop": Term("First stop", "When the rule was first broken.", "text"),
    "rolling_sound_chance": Term(
        "Chance if sound",
        "How often a sound rater is stopped at least once in as many reads, up to 1,000.",
        "share",
    ),
}
EXPORTS = {"rolling_rule": Export("Rolling rule", "Whom the rule stops, and when.", _SENSES)}
