"""Raters who stand apart: consistent in their own way, but with none of the clusters."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from raterlens.arrays import Bools, Floats, ratio
from raterlens.reliability.structure import Structure
from raterlens.verdicts.flags import Flag, bar

_PULL_THAT_MATTERS = 0.6
"""Share of the way from a member's tie with another cluster to an equal tie with both."""


def between_clusters(structure: Structure, shared: Floats, judged: Bools) -> Iterator[Flag]:
    """A member is closer to their own cluster than to the others; these raters are not."""
    schools = structure.schools
    if schools.count < 2:
        return
    placed = np.eye(schools.count)[schools.school] * schools.loading[:, None]
    information = schools.weight @ placed**2
    tie = ratio((schools.weight * schools.r) @ placed, information)
    own = np.arange(len(tie)), schools.school
    as_member = schools.between[schools.school]
    excess = tie - as_member * tie[own][:, None]
    se = np.sqrt(ratio(1, information) + as_member**2 * ratio(1, information[own])[:, None])
    pull = ratio(excess, (1 - as_member) * tie[own][:, None])
    evidence = np.where(pull >= _PULL_THAT_MATTERS, excess / se, 0).max(1)
    shared = shared[structure.members]
    proven = judged[structure.members] & (evidence >= bar(len(tie), shared))
    for member in np.flatnonzero(proven).tolist():
        name, responses = structure.linkage_labels[member], int(shared[member])
        yield Flag(
            name,
            "apart",
            float(np.nanmax(pull[member]).clip(max=1)),
            "share of the way to another cluster",
            float(evidence[member]),
            responses,
            f"{name} belongs with none of the {schools.count} clusters, being about as close to "
            f"one as to another ({responses:,} shared responses); ask what they look for in a "
            "response, and compare that with the rubric.",
        )


def consistent_with_self(
    erratic: Flag, retest: float, papers: float, usual: float, own: float
) -> Flag:
    """Re-reads tell a rater who judges something else from one who is careless."""
    if not papers > 3 or not retest >= 0.9 * usual:
        return erratic
    above_own = (np.arctanh(min(retest, 0.999)) - np.arctanh(own)) * np.sqrt(papers - 3)
    if not above_own >= 2:
        return erratic
    message = (
        f"{erratic.rater} repeats their own scores well (correlation {retest:.2f} on "
        f"{papers:,.0f} re-reads) but ranks responses unlike colleagues ({erratic.responses:,} "
        "checked); ask what they look for in a response, and compare that with the rubric."
    )
    return replace(erratic, kind="apart", message=message)
