"""The reads of every source, gathered for the verdicts before any model is fitted to them."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raterlens.agreement.meetings import Meetings
from raterlens.numerics.arrays import Bools, Floats
from raterlens.ratings import Ratings
from raterlens.reliability.reads import Reads
from raterlens.verdicts.evidence import Evidence, with_every_source
from raterlens.verdicts.pool import PoolEvidence


class Gathering:
    """`peers` are the shared reads; `cluster` is None unless the raters split."""

    def __init__(
        self, ratings: Ratings, peers: Reads, is_adjudicator: Bools, cluster: Floats | None
    ) -> None:
        self.names, self._peers, self.is_adjudicator = ratings.rater.labels, peers, is_adjudicator
        self.ratings = with_every_source(ratings)
        is_all_peers = self.ratings is peers.meetings.ratings
        self.meetings = peers.meetings if is_all_peers else Meetings(self.ratings)
        evidence = Evidence.of(
            peers if is_all_peers else Reads.of(self.meetings), ratings.is_engine, cluster
        )
        self.pool = PoolEvidence(evidence, ~is_adjudicator)

    @cached_property
    def by_criterion(self) -> Reads | None:
        """Every source's reads of shared work, where there are criteria or tasks to tell apart."""
        ratings, peers = self.ratings, self._peers.meetings.ratings
        if ratings.items == 1 or not self.meetings.is_shared.any():
            return None
        shape = self.meetings.is_shared.sum(), ratings.rater.size, ratings.items
        if shape == (len(peers), peers.rater.size, peers.items):
            return self._peers
        return Reads.of(self.meetings.shared)

    def by_scorer(self, by_rater: NDArray[Any]) -> NDArray[Any]:
        """The values with 0 for the scorers after the raters: back-readers and the key."""
        return np.pad(by_rater, (0, self.ratings.rater.size - len(by_rater)))
