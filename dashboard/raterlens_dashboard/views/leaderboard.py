"""The raters, ranked by how close their scores are to the pool's."""

import pandas as pd

from raterlens import Analysis
from raterlens_dashboard.views import attention, labels, ranges
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import STATUSES, Term
from raterlens_dashboard.views.common.sentences import reason

COLUMN_SETS = {
    "Summary": (
        *("rank", "typical_error", "status", "concerns", "rank_low", "rank_high"),
        *("level", "exact", "reliability", "checked", "responses"),
    ),
    "Agreement": (
        *("rank", "status", "opportunities"),
        *("exact", "adjacent", "discrepant", "kappa", "qwk"),
    ),
    "Scoring": (
        "rank",
        "status",
        "ratings",
        "responses",
        "checked",
        "shared",
        "mean",
        "sd",
        "level",
    ),
}


def lead(result: Analysis) -> str:
    """The range of typical errors, and whom to talk with first."""
    otherwise = "Nobody is flagged now, and a low rank alone is no reason to act."
    step = attention.next_step(result, result.flags, "Talk first with {}", otherwise)
    return f"{error_range(result)} {step}"


def error_range(result: Analysis) -> str:
    """The smallest and the largest typical error in a sentence, or why there is no ranking."""
    if not result.ratings.is_ordered:
        return labels.match_range(result)
    error, among = ranges.judged(result, ranges.unflattered(result, result.raters["typical_error"]))
    if len(error) < 2:
        return f"The raters cannot be ranked. {reason(result, 'typical_error')}"
    is_split = result.summary["compared_groups"] > 1
    if not (spans := ranges.ends_by_group(result, error, ".2f", " points")):
        return "The raters cannot be ranked: no group has two with enough checked work."
    tied = result.raters["rank_low"].max() == 1
    caveat = " The order may be chance: any of the ranked raters could be first." if tied else ""
    pool = "their own group" if is_split else "the pool"
    pool = "their own cluster" if result.summary["clusters"] > 1 else pool
    score = f"the score that {pool} would give{among}"
    distance = f"this far from {score}: {spans}" if is_split else f"{spans} from {score}"
    return f"A rater's score is typically {distance}.{caveat}"


def ranked(result: Analysis) -> pd.DataFrame:
    """Every figure of every rater: group by group, and the best of each first."""
    return result.raters.sort_values(["compared_group", "rank"], kind="stable")


def divisions(result: Analysis) -> list[str]:
    """The columns that say among whom a rater's figures hold, where that is not everyone."""
    counts = {"compared_group": "compared_groups", "cluster": "clusters"}
    return [key for key, count in counts.items() if result.summary[count] > 1]


def members(result: Analysis, teams: tuple[str, ...]) -> pd.Index:
    """The raters who scored for any of these teams."""
    rater, team = result.ratings.rater, result.ratings.team
    return rater[team.labels.isin(teams)[team.codes]].compacted().labels if team else rater.labels


def standings(result: Analysis) -> pd.DataFrame:
    """The ranked raters, with their status and flags in words."""
    table = ranked(result)
    return table.assign(
        status=table["status"].map(STATUSES),
        concerns=attention.concerns(result.flags).reindex(table.index, fill_value=""),
    )


def board(result: Analysis, column_set: str, teams: tuple[str, ...]) -> pd.DataFrame:
    """One of the `COLUMN_SETS` of the `standings`, for these teams or, with none, for all."""
    table = standings(result)[[*divisions(result), *COLUMN_SETS[column_set]]]
    return table[table.index.isin(members(result, teams))] if teams else table


def _raters_in_words(result: Analysis, _: pd.DataFrame) -> pd.DataFrame:
    return ranked(result).replace({"status": STATUSES})


TERMS = {
    "rank": Term(
        "Rank", "1 is the closest to the pool, among raters who can be compared.", "count"
    ),
    "rank_low": Term("At best", "The best rank that the evidence leaves open.", "count"),
    "rank_high": Term("At worst", "The worst rank that the evidence leaves open.", "count"),
    "typical_error": Term(
        "Typical error",
        "How far, in score points, a score tends to be from the pool's, or from the rater's own "
        "cluster's if there are several.",
    ),
    "level": Term(
        "Vs colleagues",
        "Points above (+) or below (-) the usual rater, on all the work that was checked.",
        "signed",
    ),
    "typical_error_se": Term("Typical error S.E.", "How far chance moves the typical error."),
}
EXPORTS = {
    "raters": Export("Raters", "Every figure of every rater, best first.", worded=_raters_in_words),
}
