"""Whether some raters judge something else."""

from dataclasses import replace
from functools import partial

import pandas as pd

from raterlens import Analysis, listed
from raterlens_dashboard.views import reliability
from raterlens_dashboard.views.common.export import Export
from raterlens_dashboard.views.common.glossary import Term, term
from raterlens_dashboard.views.common.sentences import reason, who

OWN_CLUSTER = (
    "Typical error and reliability are measured within a rater's own cluster, so good figures do "
    "not mean agreement with the rest."
)
NEXT_STEP = (
    "No cluster is wrong on that account. Have raters from each score the same few papers, and "
    "settle together what the rubric rewards."
)


def lead(result: Analysis) -> str:
    """Whether the raters judge the same thing, and who stands apart."""
    if not has_clusters(result):
        why = reason(result, "cluster")
        return f"These ratings cannot show whether anyone judges something else. {why}"
    sizes = result.raters["cluster"].value_counts().sort_index()
    groups = result.summary["linked_groups"]
    apart = (
        f" The raters form {groups:,} groups that share no responses, so whether the groups judge "
        "alike cannot be told."
    ) * (groups > 1)
    if len(sizes) < 2 and apart:
        return f"Within a group, no split is both clear and large enough to matter.{apart}"
    if len(sizes) < 2:
        return (
            "The raters appear to judge the same thing: no split among them is both clear and "
            "large enough to matter."
        )
    return (
        f"The raters fall into {len(sizes)} clusters, of {listed(map(str, sizes), most=8)} "
        f"raters, that value different things in the same work. {_smaller_clusters(result)}{apart}"
    )


def within_clusters(result: Analysis) -> str:
    """What clusters mean for a ranking; empty where there is only one."""
    if not result.summary["clusters"] > 1:
        return ""
    return (
        f"The raters form {result.summary['clusters']:.0f} clusters that value different things. "
        f"{_smaller_clusters(result)} {OWN_CLUSTER}"
    )


def dimensionality(result: Analysis) -> str:
    """The test of whether one shared standard explains the correlations, in words."""
    structure = result.structure
    if structure is None or pd.isna(structure.p_value):
        return "There is too little overlap to test whether one shared standard is enough."
    verdict = (
        "does not explain every correlation. With many ratings, trivial differences do that too"
        if structure.p_value < 0.05
        else "is enough to explain the correlations"
    )
    p = term("p_value").write(structure.p_value)
    return (
        f"One shared standard {verdict} (chi-square {structure.chi_square:,.1f} on "
        f"{structure.df:,.0f} d.f., p {p if p.startswith('<') else '= ' + p})."
    )


def has_clusters(result: Analysis) -> bool:
    """Whether anyone is in a cluster. Positions have a structure, but belong to none."""
    return bool(result.raters["cluster"].notna().any())


def cluster_members(result: Analysis) -> pd.DataFrame:
    """Each rater's cluster, and their reliability within it."""
    keys = ["group", "cluster"] if result.summary["linked_groups"] > 1 else ["cluster"]
    table = result.raters[[*keys, "daf_in_cluster", "daf", "mic", "shared"]]
    return reliability.in_range(table.sort_values(keys, kind="stable"))


def pair_correlations(result: Analysis) -> pd.DataFrame:
    """The pairs that share enough for their correlation to count, least alike first."""
    pairs = result.pairs.set_index(["rater", "partner"])[["responses", "correlation"]].dropna()
    return pairs[pairs["responses"] >= result.settings.min_overlap].sort_values("correlation")


def _smaller_clusters(result: Analysis) -> str:
    cluster = result.raters["cluster"]
    return " ".join(
        f"Cluster {number:.0f} is {listed(map(who, members.index))}."
        for number, members in cluster[cluster > 1].groupby(cluster)
    )


def _rater_heading(figure: str, name: str, _: int) -> Term:
    """The figure's term under a rater's name, as typed, whatever term that name resembles."""
    return replace(term(figure), label=name)


TERMS = {
    "eigenvalue": Term("Eigenvalue", "How much of the scoring one component accounts for."),
    "cluster": Term("Cluster", "Raters who value the same things in a response.", "count"),
    "clusters": Term("Clusters", "Schools of raters who value different things.", "count"),
    "between": Term("Between clusters", "The dis-attenuated correlation across clusters."),
    "departure_mean": Term(
        "Mean departure", "How far dis-attenuated correlations are from 1, on average."
    ),
    "departure_rmse": Term("RMS departure", "The root mean square of the departures from 1."),
    "departure_largest": Term("Largest departure", "The departure of the pair furthest from 1."),
}
EXPORTS = {
    "correlations": Export(
        "Correlations",
        "How alike each two raters order the work.",
        heading=partial(_rater_heading, "correlation"),
    ),
    "disattenuated": Export(
        "Dis-attenuated",
        "The same correlations, with chance error removed.",
        heading=partial(_rater_heading, "disattenuated"),
    ),
}
