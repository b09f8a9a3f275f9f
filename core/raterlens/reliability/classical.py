"""Cohen's estimates for one set of ratings: MIC, DAF, r_it and the clusters."""

from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Pairs
from raterlens.arrays import Floats
from raterlens.errors import NotEstimableError
from raterlens.findings import Findings, listed
from raterlens.reliability import cohen
from raterlens.reliability.correlations import (
    Correlations,
    mean_correlation,
    pair_correlations,
    reliability_from_rest,
)
from raterlens.reliability.reads import Reads
from raterlens.reliability.structure import Structure

_CLUSTERS = ("cluster", "daf_in_cluster", "clusters")


class Classical:
    def __init__(self, reads: Reads, pairs: Pairs, min_overlap: int) -> None:
        self.reads, self.min_overlap = reads, min_overlap
        self.names = reads.meetings.ratings.rater.labels.rename("rater")
        self.correlations: Correlations = pair_correlations(reads, pairs)
        self._matrices = self.correlations.matrices(min_overlap)
        self.mic = cohen.mean_inter_rater(*self._matrices)
        self.daf = cohen.mean_over_triads(*self._matrices)
        self.structure: Structure | None = None
        try:
            self.structure = Structure.of(*self._matrices, self.daf, reads.by_rater, self.names)
        except NotEstimableError as reason:
            self._no_structure = str(reason)

    @property
    def disattenuated(self) -> Floats:
        """For each pair that overlaps enough."""
        found = self.correlations
        r = np.where(found.overlap >= self.min_overlap, found.r, np.nan)
        daf = self._clusters.raters.get("daf_in_cluster", self.daf)
        return cohen.corrected(r, daf[found.pairs.first], daf[found.pairs.second])

    @property
    def schools(self) -> Floats | None:
        """Each rater's cluster, where there is more than one."""
        found = self._clusters
        return found.raters["cluster"] if found.summary.get("clusters", 1) > 1 else None

    @cached_property
    def triads(self) -> pd.DataFrame:
        table = cohen.triad_statistics(*self._matrices).set_axis(self.names)
        mic = pd.Series(self.mic, self.names).dropna()
        table["daf_from_mic"] = cohen.daf_from_mic(mic) if len(mic) > 2 else np.nan
        # The equations assume triads, and would make up a correlation for a pair that never met.
        return table.assign(daf_from_mic=table["daf_from_mic"].where(table["triads"] > 0))

    def findings(self) -> Findings:
        mean_r = mean_correlation(self.reads, self.min_overlap)
        rit = reliability_from_rest(self.reads, mean_r, self.min_overlap)
        found = Findings(
            {"mic": self.mic, "daf": self.daf, "rit": rit}, {"mean_correlation": mean_r}
        )
        enough = f"at least {self.min_overlap} responses"
        found.explain(("mic",), f"MIC needs a partner who shares {enough}, with scores that vary.")
        found.explain(
            ("daf",),
            f"DAF needs a triad: three raters of whom each two share {enough}, "
            "the other two correlating with each other.",
        )
        found.explain(
            ("rit", "mean_correlation"),
            f"r_it needs {enough} shared with others, and raters who clearly correlate.",
        )
        if (beyond := (self.daf > 1) | (self.daf < 0)).any():
            found.notes.append(
                f"The DAF of {listed(self.names[beyond])} lies outside 0 to 1. A reliability "
                "cannot: read it as too uncertain to use, not as the best or the worst."
            )
        if (opposed := (self.mic < 0) & (self.daf > 0)).any():
            found.notes.append(
                f"The scores of {listed(self.names[opposed])} run against their colleagues'. "
                "DAF is blind to direction, so it does not show this: read the MIC."
            )
        found.include(self._clusters)
        return found

    @cached_property
    def _clusters(self) -> Findings:
        structure = self.structure
        if structure is None:
            return Findings().explain(_CLUSTERS, self._no_structure)
        cluster, within = np.full((2, len(self.names)), np.nan)
        cluster[structure.members] = structure.clusters
        within[structure.members] = structure.daf_in_cluster
        count = structure.schools.count
        found = Findings({"cluster": cluster, "daf_in_cluster": within}, {"clusters": count})
        if count > 1:
            found.notes.append(
                f"The raters fall into {count} clusters that judge somewhat different qualities. "
                "Reliability across the pool then understates each rater's consistency: "
                "read the DAF within clusters."
            )
        return found.explain(
            _CLUSTERS, "Only raters who are in a triad can be placed in a cluster."
        )
