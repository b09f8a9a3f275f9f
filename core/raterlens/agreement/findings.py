"""Observed agreement, for the rater table and the summary."""

from raterlens.agreement.alpha import alpha_interval, alpha_nominal, alpha_ordinal
from raterlens.agreement.icc import intraclass_correlations
from raterlens.agreement.meetings import Meetings
from raterlens.agreement.observed import Comparisons, agreement, pool_agreement
from raterlens.findings import Findings


def category_agreement(categorical: Meetings, comparisons: Comparisons) -> Findings:
    found = Findings(agreement(comparisons, categorical.raters), pool_agreement(comparisons))
    # These count the scales that have categories; the description counts every scale.
    del found.raters["opportunities"], found.summary["opportunities"]
    found.summary["alpha_nominal"] = alpha_nominal(categorical.shared)
    return found.explain(
        ("kappa", "qwk", "alpha_nominal"),
        "Kappa and alpha compare agreement with chance, which needs scores that vary.",
    )


def variance_agreement(shared: Meetings) -> Findings:
    summary = {
        "alpha_ordinal": alpha_ordinal(shared),
        "alpha_interval": alpha_interval(shared),
        **intraclass_correlations(shared),
    }
    return Findings(summary=summary).explain(
        summary, "Alpha and the ICCs need several shared responses, with scores that vary."
    )
