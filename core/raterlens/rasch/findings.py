"""Fitting the model that the settings ask for, and what it adds to the analysis."""

import numpy as np

from raterlens.agreement.meetings import Meetings
from raterlens.arrays import ratio
from raterlens.errors import NotEstimableError
from raterlens.findings import Findings, listed
from raterlens.rasch.expected import deflated_reliability, rasch_kappa, se_inflation
from raterlens.rasch.jmle import JointFit
from raterlens.rasch.marginal import MarginalFit
from raterlens.rasch.model import Model, infer_scales
from raterlens.rasch.report import RaschReport
from raterlens.rasch.separation import separation
from raterlens.settings import Method, Scales

_SEVERITY = ("severity", "severity_se", "fair_average")
_SEPARATION = {
    "rmse": "rmse",
    "true_sd": "true_sd",
    "separation": "separation",
    "strata": "strata",
    "separation_reliability": "reliability",
    "chi_square": "chi_square",
    "chi_square_df": "df",
    "chi_square_p": "p_value",
}
_DEPENDENCE = ("rasch_kappa", "se_inflation", "response_reliability_deflated")
RASCH_FIGURES = (
    *(*_SEVERITY, "infit", "outfit", "exact_expected", "response_reliability", "converged"),
    *(*_SEPARATION, *_DEPENDENCE),
)
_THIN = 8
"""With fewer ratings of a response than this, JMLE's bias shows in its figures."""


def fit_rasch(meetings: Meetings, method: Method, scales: Scales | None) -> RaschReport:
    # Joint estimation can also link raters through different items of one response.
    groups = meetings.responses if method == "jmle" else meetings.cells
    if not (meetings.rater != meetings.rater[groups.starts][groups.index]).any():
        raise NotEstimableError("The Rasch model needs responses that two raters both scored.")
    scales = scales or infer_scales(meetings.ratings)
    model = Model.of(meetings, scales)
    if model.categories < 2:
        raise NotEstimableError("The Rasch model needs scores that vary, and these do not.")
    return RaschReport(JointFit(model) if method == "jmle" else MarginalFit(model), method, scales)


def rasch_findings(report: RaschReport) -> Findings:
    table = report.rater_columns
    raters = {name: table[name] for name in ("fair_average", "infit", "outfit", "exact_expected")}
    raters |= {"severity": table["measure"], "severity_se": table["se"]}
    raters["rasch_kappa"] = rasch_kappa(table["exact"], table["exact_expected"])
    found = Findings(raters, _summary(report), notes=_notes(report))
    if report.method == "jmle":
        found.raters["group"] = table["group"]
        found.summary["linked_groups"] = int(np.nanmax(table["group"]))
    found.explain(
        (*_SEVERITY, *_SEPARATION),
        "Severity needs responses shared with another rater, and scores that differ "
        "from the ends of the scale.",
    )
    found.explain(
        ("infit", "outfit"), "Fit needs responses that have other scores, not all at one end."
    )
    found.explain(
        _DEPENDENCE, "The model expects full agreement, so there is no excess to measure."
    )
    return found.explain(
        ("response_reliability",), "Response reliability needs responses that differ in quality."
    )


def _summary(report: RaschReport) -> dict[str, float]:
    meetings, reliability = report.fit.model.meetings, report.fit.response_reliability
    observed, expected = (
        float(ratio(counts.sum(), meetings.partners.sum()))
        for counts in (meetings.matches, report.expected.by_rating)
    )
    spread = separation(report.severities)
    return {
        "exact_expected": expected,
        "rasch_kappa": float(rasch_kappa(observed, expected)),
        "se_inflation": se_inflation(observed, expected),
        "response_reliability": reliability,
        "response_reliability_deflated": deflated_reliability(reliability, observed, expected),
        "converged": report.converged,
        **{ours: spread[theirs] for ours, theirs in _SEPARATION.items()},
    }


def _notes(report: RaschReport) -> list[str]:
    meetings, notes = report.fit.model.meetings, []
    if not report.converged:
        notes.append(
            "The Rasch fit did not converge: these ratings do not pin down every measure. "
            "Treat its figures as rough."
        )
    if report.method == "jmle" and np.median(meetings.responses.sizes) < _THIN:
        notes.append(
            "JMLE fits each response's measure to the few scores that it then compares, so here "
            "it overstates expected agreement and differences in severity. The default method "
            "does not, and flags always rest on the default."
        )
    if (extreme := report.severities.extreme).any():
        notes.append(
            f"The severity of {listed(meetings.ratings.rater.labels[extreme])} is extreme: every "
            "score lay at the same end of what was possible, so the size shown is only nominal."
        )
    return notes
