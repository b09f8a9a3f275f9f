"""Labels with no order: agreement, confusions, the consensus, and each rater's matches."""

import pandas as pd

from raterlens import Analysis, RaterProfile, counted
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import Term
from raterlens_dashboard.views.common.sentences import reason

POOL_FIGURES = ("exact", "kappa", "ac1", "alpha_nominal")
RATER_FIGURES = ("rank", "matched", "colleagues_matched", "kappa", "validity_exact", "checked")
BOARD = (
    *("rank", "status", "concerns", "matched", "colleagues_matched", "match_gap"),
    *("rank_low", "rank_high", "kappa", "validity_exact", "checked"),
)
NEEDING_ORDER = ("typical_error", "level", "qwk", "reliability")
GAP_CAPTION = "Above 0 is more often than colleagues; grey shows the margin of error"
_SURE = 0.9
RULE = (
    "A label is final if a leader gave it, or if it is the consensus and either has a majority or "
    f"is {_SURE:.0%} certain."
)


def agreement(result: Analysis) -> str:
    """How often two labels match, and how far that is beyond chance; empty if unknown."""
    exact, alpha = result.summary["exact"], result.summary["alpha_nominal"]
    if pd.isna(exact):
        return ""
    said = f"Two labels for the same work match {exact:.1%} of the time"
    if pd.isna(alpha):
        return f"{said}."
    beyond = (
        f"{alpha:.0%} of the way from chance to perfect" if alpha > 0 else "no more than chance"
    )
    return f"{said}, which is {beyond}."


def most_confused(result: Analysis) -> str:
    """The two labels that readers split between most often."""
    if result.confusions.empty:
        is_shared = result.summary["shared_responses"]
        return "No two readers disagree." if is_shared else "No response had two readers."
    first = result.confusions.iloc[0]
    where = "".join(f' on "{first[key]}"' for key in ("task", "criterion") if first[key])
    return (
        f'Readers split most often between "{first["label"]}" and "{first["other_label"]}": '
        f"{first['of_splits']:.0%} of their disagreements{where}."
    )


def match_range(result: Analysis) -> str:
    """The lowest and the highest share of matches, or why there is no ranking."""
    matched = result.raters["matched"].dropna()
    if len(matched) < 2:
        return f"The raters cannot be ranked. {reason(result, 'matched')}"
    return (
        f"Raters match the other readers or the key from {matched.min():.0%} to "
        f"{matched.max():.0%} of the time. Ranks set that against colleagues' record."
    )


def on_keys(result: Analysis) -> str:
    """How often labels match the key."""
    assert result.validity is not None
    papers = counted(
        len(result.validity.papers[["response", "task"]].drop_duplicates()), "validity paper"
    )
    return f"On {papers}, {result.summary['validity_exact']:.1%} of labels match the key."


def certainty(result: Analysis) -> str:
    """How many of the consensus labels are nearly certain."""
    known = result.consensus["certainty"].dropna()
    if known.empty:
        return "No response had two readers or a key, so no label's certainty is known."
    return (
        f"The consensus is at least {_SURE:.0%} certain for {(known >= _SURE).sum():,} of "
        f"{counted(len(known), 'label')}, counting careful readers for more."
    )


def least_certain(result: Analysis) -> pd.DataFrame:
    """The consensus, the most doubtful first."""
    return result.consensus.sort_values("certainty", kind="stable")


def confusions_of(result: Analysis, name: str) -> pd.DataFrame:
    """One rater's confusions, those furthest above colleagues' first."""
    table = result.rater_confusions
    return table[table["rater"] == name].drop(columns="rater")


def to_discuss(rater: RaterProfile) -> pd.DataFrame:
    """The responses most worth going over, without the columns that name nothing."""
    table = rater.to_discuss.drop(columns="why")
    return table.loc[:, (table != "").any() | table.empty]


TERMS = {
    "ac1": Term("AC1", "Gwet's agreement beyond chance, which a dominant label does not depress."),
    "unlike": Term("Different", "The two raters gave different labels.", "share"),
    "matched": Term("Matches", "Labels equal to another reader's, or to the key.", "share"),
    "colleagues_matched": Term(
        "Colleagues", "How often colleagues match the same readers and keys.", "share"
    ),
    "match_gap": Term("Difference", "The share of matches, less colleagues' share.", "share"),
    "match_gap_se": Term("Difference S.E.", "How far chance moves the difference.", "share"),
    "label": Term("Label", "A consensus is blank where two labels are equally likely.", "text"),
    "other_label": Term("Other label", "The label that the other reader gave.", "text"),
    "final_label": Term("Final label", "The label that stands; blank until settled.", "text"),
    "key_label": Term("Key", "The label agreed in advance.", "text"),
    "given_label": Term("Gave", "The rater's own label.", "text"),
    "expected_label": Term("Others had", "The label of other readers, or the key.", "text"),
    "certainty": Term("Certainty", "The estimated chance that the label is right.", "share"),
    "agreeing": Term("Agreeing", "The reads that gave this label.", "count"),
    "splits": Term("Splits", "Pairs of reads with one of these labels each.", "count"),
    "of_splits": Term("Of all splits", "Their share of all disagreements.", "share"),
    "of_either": Term("Of either", "Their share of the pairs that have either label.", "share"),
    "times": Term("Times", "Reads, in part where the other readers were split.", "tenths"),
    "rate": Term("Rate", "The share of the reads on which others had that label.", "share"),
    "colleagues_rate": Term(
        "Colleagues, overall",
        "The same share on all the others' work. A flag counts only work like the rater's.",
        "share",
    ),
}
FLAG_NAMES = {"inaccurate": "Often differs", "confuses": "Confuses two labels"}
EXPORTS = {
    "consensus": Export("Consensus", "The likeliest label of each response, with its certainty."),
    "confusions": Export("Confused labels", "The pairs of labels that readers split between."),
    "rater_confusions": Export("Confusions by rater", "What each gave where others differed."),
}
