"""The pooled estimates for one set of ratings, shown only where the design supports them."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings
from raterlens.arrays import Floats
from raterlens.errors import NotEstimableError
from raterlens.findings import Findings
from raterlens.ratings import Facet
from raterlens.reliability.identification import Identification, identify
from raterlens.reliability.pooled import Pooled, fit_pooled
from raterlens.reliability.reads import Reads

RELIABILITY = ("reliability", "reliability_low", "reliability_high", "error_of_measurement")
_FEWEST_SHARED = 2


class Precision:
    def __init__(self, reads: Reads, cluster: Floats | None) -> None:
        """`cluster` is given where the raters fall into schools."""
        self.reads, self._cluster = reads, cluster
        self.pooled = fit_pooled(reads)
        self.design = identify(reads.meetings.pairs)

    @cached_property
    def within_schools(self) -> tuple[Pooled, Identification]:
        """Noise must be judged against those who judge the same quality."""
        if self._cluster is not None:
            shared = _apart_by_school(self.reads.meetings, self._cluster).shared
            try:
                return fit_pooled(Reads.of(shared)), identify(shared.pairs)
            except NotEstimableError:
                pass
        return self.pooled, self.design

    def findings(self) -> Findings:
        pooled, design = self.within_schools
        known = design.identified & (pooled.reads.by_rater >= _FEWEST_SHARED)
        values = (
            *(pooled.reliability(standard_errors) for standard_errors in (0, -1.96, 1.96)),
            np.sqrt(pooled.error) * pooled.reads.rater_unit,
        )
        columns = {
            name: np.where(known, v, np.nan) for name, v in zip(RELIABILITY, values, strict=True)
        }
        return Findings(columns).explain(
            RELIABILITY,
            "A rater's own reliability cannot be told from their partners' when there are only "
            "two raters, when first readers meet only second readers, or when next to no "
            "responses are shared. It takes three raters who all share responses with each other.",
        )


def _apart_by_school(meetings: Meetings, cluster: Floats) -> Meetings:
    """The ratings as if each school had read its own copy of every response."""
    ratings = meetings.ratings
    school = np.nan_to_num(cluster, nan=1).astype(np.intp) - 1
    copy = school[meetings.rater] * ratings.response.size + ratings.response.codes
    labels = pd.RangeIndex(int(school.max() + 1) * ratings.response.size)
    copied = replace(ratings, response=Facet(copy, labels))
    return Meetings(copied.take(np.argsort(copy, kind="stable")))
