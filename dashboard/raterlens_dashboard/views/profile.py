"""The sentences and tables of one rater's page."""

import pandas as pd

from raterlens import Analysis, RaterProfile, counted, listed
from raterlens_dashboard.views.attention import ongoing
from raterlens_dashboard.views.clusters import OWN_CLUSTER
from raterlens_dashboard.views.common.glossary import Term, flag_name
from raterlens_dashboard.views.common.sentences import who
from raterlens_dashboard.views.leaderboard import divisions
from raterlens_dashboard.views.machines import FLATTERY

_ENOUGH_SHARED = 30
MEANS = {"score": "own_mean", "partner_score": "partner_mean"}
_DIVISIONS = {
    "compared_group": ("group", "Nothing links the groups, so rank and level hold only within it."),
    "cluster": ("cluster", f"The clusters value different things. {OWN_CLUSTER}"),
}


def verdict(rater: RaterProfile) -> str:
    """The rater's status and its grounds, in a sentence."""
    figures, name = rater.figures, who(rater.name, "Rater")
    checked = counted(figures["checked"], "checked read")
    if figures["status"] == "flagged":
        kinds = ongoing(rater.flags)["kind"].unique()
        return f"{name} needs a closer look: {listed(flag_name(kind).lower() for kind in kinds)}."
    if figures["status"] == "fine" and len(rater.flags):
        return f"{name} had a fault for a time, and has come back into line with colleagues."
    if figures["status"] == "fine":
        return f"{name} is fine: {checked} rule out a marked fault."
    if figures["status"] == "not judged":
        return (
            f"{name} is not judged as a rater: independent reads cannot show whether they are off."
        )
    why = f"a fault is neither shown nor ruled out by {checked}"
    if not figures["checked"]:
        why = "none of their work has been checked"
    return f"There is too little evidence to say whether {who(rater.name)} scores well now: {why}."


def next_step(result: Analysis, name: str) -> str:
    """What to do about a rater who has no flag."""
    if result.raters.loc[name, "status"] == "fine":
        return "Nothing needs doing. The responses below are only their widest gaps."
    if result.raters.loc[name, "status"] == "not judged":
        return (
            "No verdict is given on an engine, a back-reader or an adjudicator, on raters with "
            "fewer than two colleagues on the same work, or on a position, such as first read."
        )
    advice = result.advice
    theirs = advice["message"][(advice["rater"] == name) | (advice["partner"] == name)]
    step = theirs.iloc[0] if len(theirs) else "Have them share responses with several colleagues."
    return f"This is neither a flag nor an all-clear. {step}"


def standing(rater: RaterProfile) -> str:
    """How sure the rank and the reliability are, and the figure from re-reading."""
    known = rater.figures.dropna()
    parts = []
    if "rank_low" in known and known["rank_low"] < known["rank_high"]:
        parts.append(f"The rank could be {known['rank_low']:.0f} to {known['rank_high']:.0f}.")
    if "reliability_low" in known:
        low, high = known["reliability_low"], known["reliability_high"]
        parts.append(f"The reliability's 95% interval is {low:.2f} to {high:.2f}.")
    if "retest" in known:
        reread = counted(known["retest_responses"], "response")
        parts.append(f"Test-retest is {known['retest']:.2f}, on {reread} read again.")
    if (rater.flags["kind"] == "machine").any():
        parts.append(f"{FLATTERY}.")
    return " ".join(parts)


def company(result: Analysis, name: str) -> str:
    """The group and the cluster within which the rater's figures hold; empty if there is one."""
    parts = []
    for key in divisions(result):
        numbers = result.raters[key]
        if pd.notna(own := numbers[name]):
            kind, meaning = _DIVISIONS[key]
            size = counted((numbers == own).sum(), "rater")
            parts.append(
                f"{who(name, 'Rater')} is in {kind} {own:.0f} of {numbers.max():.0f}, "
                f"which has {size}. {meaning}"
            )
    return " ".join(parts)


def few_shared(rater: RaterProfile) -> str:
    """A caution where partners have read little of the rater's work; otherwise empty."""
    if (shared := rater.figures["shared"]) >= _ENOUGH_SHARED:
        return ""
    return f"Partners read only {shared:,.0f} of their responses, so this is a rough picture."


def results_by(rater: RaterProfile, facet: str) -> pd.DataFrame:
    """The rater beside partners, with a row for each criterion, task or partner."""
    table = rater.by(facet).rename(columns=MEANS)
    if facet == "partner":
        return table.sort_values("responses", ascending=False, kind="stable")
    return table


def to_discuss(rater: RaterProfile) -> pd.DataFrame:
    """The responses most worth going over with the rater."""
    # The other score may be a key's or an engine's as well as a partner's.
    names = MEANS | {"partner_score": "reference"}
    table = rater.to_discuss.rename(columns=names).drop(columns="why")
    several_criteria = rater.ratings.criterion.size > 1
    return table if several_criteria else table.drop(columns="detail")


TERMS = {
    "own_mean": Term("Their score", "The rater's mean score."),
    "partner_mean": Term("Partners' score", "Partners' mean score on the same work."),
    "reference": Term(
        "Checked against",
        "The key, on a validity paper. Otherwise the mean of the other readers, be they partners, "
        "a back-reader or an engine, or else what the candidate's other tasks suggest.",
    ),
    "gap": Term("Gap", "Points above (+) or below (-) the other score of the same work.", "signed"),
    "detail": Term("By criterion", "The rater's score against the other score.", "text"),
}
