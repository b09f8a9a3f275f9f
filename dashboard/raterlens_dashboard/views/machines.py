"""Rating machines: raters who agree too well to be scoring independently."""

import numpy as np
import pandas as pd

from raterlens import Analysis, listed
from raterlens_dashboard.views import attention
from raterlens_dashboard.views.common.glossary import STATUSES, Term
from raterlens_dashboard.views.common.sentences import reason, who

CAUTION = (
    "Careful raters also agree more than expected, so being above the line is no fault. A flag "
    "needs extra exact matches that precision cannot explain. Scores alone cannot show who "
    "followed whom, or prove that anyone did."
)
BY_PAIRS_OF_SCORES = (
    "A flag counts each response once. The charts and tables count every pair of scores, so where "
    "many raters read the same papers their shares differ from a flag's."
)
FLATTERY = "Agreeing too well makes a rater look precise, so these figures may flatter"
DEPENDENCE_FIGURES = (
    *("exact", "exact_expected", "rasch_kappa", "se_inflation"),
    *("response_reliability", "response_reliability_deflated"),
)
_AGAINST_EXPECTED = ("exact", "exact_expected", "rasch_kappa")


def flattery(result: Analysis) -> str:
    """A caution that names the raters whom their figures flatter; empty if there are none."""
    if not (names := flattered(result)):
        return ""
    return f"{FLATTERY} {listed(map(who, names))}. See Rating machines."


def lead(result: Analysis) -> str:
    """Who agrees too well, and the pool's agreement beside what is expected."""
    exact, expected = result.summary["exact"], result.summary["exact_expected"]
    names = flattered(result)
    if names:
        verb = "agrees" if len(names) == 1 else "agree"
        verdict = f"{listed(names)} {verb} exactly more often than careful work explains."
    elif pd.isna(expected):
        return f"Agreement cannot be tested for independence. {reason(result, 'severity')}"
    elif not result.raters["status"].isin(attention.WITH_VERDICT).any():
        verdict = "These ratings cannot show whether anyone agrees too well."
    else:
        verdict = "Nobody is flagged for agreeing too well."
    if pd.isna(expected):
        return verdict
    return (
        f"{verdict} The pool gives the same score {exact:.1%} of the time; independent raters "
        f"would be expected to reach {expected:.1%}."
    )


def flattered(result: Analysis) -> list[str]:
    """Raters who agree too well: matching another's scores passes for precision."""
    return attention.flagged_names(machine_flags(result))


def machine_flags(result: Analysis) -> pd.DataFrame:
    """The flags for agreeing too well."""
    return result.flags[result.flags["kind"] == "machine"]


def machine_raters(result: Analysis) -> pd.DataFrame:
    """Each rater's observed and expected agreement, the flagged first."""
    table = result.raters[["shared", "opportunities", *_AGAINST_EXPECTED]]
    alone, paired = _machine_suspects(result)
    in_pair = table.index.isin(attention.flagged_names(paired))
    return _flagged_first(table, table.index.isin(alone), in_pair, "In a flagged pair")


def machine_pairs(result: Analysis) -> pd.DataFrame:
    """Flagged pairs and those that share enough to be read; every pair if none does."""
    alone, paired = _machine_suspects(result)
    pairs = result.pairs.set_index(["rater", "partner"])
    named = pd.MultiIndex.from_frame(paired[["rater", "partner"]])
    flagged = pairs.index.isin(named) | pairs.index.isin(named.swaplevel())
    with_suspect = result.pairs[["rater", "partner"]].isin(alone).any(axis=1).to_numpy()
    shown = flagged | (pairs["responses"] >= result.settings.min_overlap).to_numpy()
    shown |= not shown.any()
    columns = ["responses", "n", *_AGAINST_EXPECTED, "adjacent", "discrepant", "kappa", "qwk"]
    return _flagged_first(
        pairs.loc[shown, columns], flagged[shown], with_suspect[shown], "With a flagged rater"
    )


def has_busy_pairs(result: Analysis) -> bool:
    """Whether any pair is flagged, or shares enough for its agreement to be read."""
    busy = result.pairs["responses"] >= result.settings.min_overlap
    return bool(busy.any() or result.flags["partner"].notna().any())


def _machine_suspects(result: Analysis) -> tuple[list[str], pd.DataFrame]:
    """The raters who are flagged on their own, and the flags on pairs."""
    flags = machine_flags(result)
    return list(flags["rater"][flags["partner"].isna()]), flags.dropna(subset="partner")


def _flagged_first(
    table: pd.DataFrame, flagged: np.ndarray, near: np.ndarray, remark: str
) -> pd.DataFrame:
    """The table, flagged rows first. `near` marks rows that a flag only touches."""
    marks = {
        "status": np.where(flagged, STATUSES["flagged"], ""),
        "remark": np.where(near & ~flagged, remark, ""),
    }
    table = table.assign(**marks)[["status", *table.columns, "remark"]]
    return table.sort_values(["status", "rasch_kappa"], ascending=False, kind="stable")


TERMS = {
    "rating_machine": Term(
        "Rating machine", "A rater who matches others more than independent work allows.", "text"
    ),
    "exact_expected": Term(
        "Expected same", "The exact agreement expected of raters who work independently.", "share"
    ),
    "rasch_kappa": Term(
        "Rasch kappa", "Agreement beyond what independent raters reach. 0 is ideal.", "signed"
    ),
    "se_inflation": Term(
        "S.E. inflator", "How much wider standard errors are for raters' dependence. 1 is none."
    ),
    "response_reliability": Term(
        "Response reliability", "How well the scores tell responses apart, from 0 to 1."
    ),
    "response_reliability_deflated": Term(
        "Deflated reliability", "Response reliability, allowing for raters' dependence."
    ),
}
