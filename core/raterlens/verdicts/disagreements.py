"""Disagreements seen against those that the Rasch model expects, by rater and by pair."""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from scipy.special import rel_entr

from raterlens.agreement.meetings import Meetings
from raterlens.numerics.arrays import Floats, Ints, ratio, sum_by
from raterlens.rasch.report import RaschReport
from raterlens.reliability.reads import Reads
from raterlens.verdicts.flags import FEWEST_RESPONSES

_SMALLEST = 0.5**0.5
"""A rater with no error of their own disagrees about this share as often as a usual one."""


@dataclass(frozen=True)
class Record:
    """Disagreements seen and expected, with each response counting once."""

    responses: Floats
    observed: Floats
    expected: Floats

    def __getitem__(self, chosen: Ints | int) -> "Record":
        return Record(self.responses[chosen], self.observed[chosen], self.expected[chosen])

    def __sub__(self, part: "Record") -> "Record":
        return Record(
            self.responses - part.responses,
            self.observed - part.observed,
            self.expected - part.expected,
        )

    @property
    def share(self) -> Floats:
        """The share of the expected disagreements that were seen."""
        return ratio(self.observed, self.expected)

    def share_near(self, usual: float) -> Floats:
        """`share`, as if ten more disagreements had been expected and met at the usual share."""
        return (self.observed + 10 * usual) / (self.expected + 10)

    def shortfall(self, share: Floats | float, worth: float) -> Floats:
        """Standard errors below this share of expected disagreement (binomial likelihood)."""
        # A quarter of a disagreement more, or a short run of matches would count for too much.
        seen = ratio(self.observed + 0.25 / worth, self.responses).clip(0, 1)
        null = (share * ratio(self.expected, self.responses)).clip(1e-9, 1 - 1e-9)
        distance = (rel_entr(seen, null) + rel_entr(1 - seen, 1 - null)).clip(0)
        return np.sign(null - seen) * np.sqrt(2 * distance * worth * self.responses.clip(0))


class Disagreements:
    """`reads` are those of the work that is shared in the `report`."""

    def __init__(self, report: RaschReport, reads: Reads, cluster: Floats | None) -> None:
        self.meetings = meetings = report.fit.model.meetings
        self.cluster, shared = cluster, reads.meetings
        rows = slice(None) if shared is meetings else meetings.is_shared
        missed = 1 - meetings.matches[rows] / shared.partners
        expected = 1 - report.expected.by_rating[rows] / shared.partners
        responses = meetings.shared_responses
        seen, due, ordinary = _by_rater(shared, missed, expected)
        # An extreme severity raises the disagreement expected. Falling short of that, but not of
        # the pool's on the same items, is no sign of copying.
        self.raters = Record(responses, seen, np.minimum(due, ordinary))
        self.worth = _worth_of_a_response(reads, missed - expected)
        counts = report.expected
        self.pair_responses = np.minimum(meetings.pairs.responses, counts.pair_opportunities)
        # Two raters may meet on one question of a script, which is worth less than a rater's all.
        responses_met = np.minimum(self.pair_responses, counts.pair_opportunities / self.worth)
        per_pair = responses_met / counts.pair_opportunities.clip(1)
        rate = np.nan_to_num(ratio(ordinary, responses))
        self.pairs = Record(
            responses_met,
            per_pair * (counts.pair_opportunities - counts.pair_observed),
            np.minimum(
                per_pair * (counts.pair_opportunities - counts.pair_expected),
                responses_met * (rate[meetings.pairs.first] + rate[meetings.pairs.second]) / 2,
            ),
        )
        # Against the pool's own share, so that an excess common to all accuses nobody.
        typical = self.raters.share[responses >= FEWEST_RESPONSES]
        self.usual = (
            min(float(np.median(np.nan_to_num(typical, nan=1))), 1) if len(typical) > 4 else 1
        )

    @cached_property
    def elsewhere(self) -> tuple[Record, Record]:
        """For each pair, its first and its second member's record with everybody else."""
        pairs, raters = self.meetings.pairs, self.meetings.raters
        both = np.concatenate([pairs.first, pairs.second])
        whole = Record(*(sum_by(both, np.tile(v, 2), raters) for v in astuple(self.pairs)))
        return whole[pairs.first] - self.pairs, whole[pairs.second] - self.pairs

    @cached_property
    def pair_shares(self) -> tuple[Floats, Floats]:
        """The share of expected disagreement that each pair's precision implies, and its floor."""
        first, second = self.elsewhere
        totals = (v.sum(keepdims=True) for v in astuple(self.pairs))
        others = Record(*totals) - first - second - self.pairs
        rest = others.share_near(self.usual)
        likely = [record.share_near(self.usual) for record in (first, second)]
        lowest = [
            np.fmax(
                r.share - ratio(1.5, np.sqrt(self.worth * r.expected.clip(0))), _SMALLEST * rest
            )
            for r in (first, second)
        ]
        # Disagreement goes as the SD of the difference, and two raters' error variances add.
        implied, floor = (np.sqrt((a**2 + b**2 - rest**2).clip(0)) for a, b in (likely, lowest))
        # With no other pair, as among three raters, a careless third may be what sets two apart.
        most = np.where(others.responses < 1, _SMALLEST, 1) * self.usual
        implied, floor = np.minimum(implied, self.usual), np.minimum(floor, most)
        kinship = self._kinship(implied)
        return implied * kinship, floor * kinship

    def _kinship(self, implied: Floats) -> Floats:
        """Each pair's share of implied disagreement, as their cluster's other pairs show."""
        pairs = self.meetings.pairs
        if self.cluster is None:
            return np.ones(len(pairs))
        first = self.cluster[pairs.first]
        common = np.where(first == self.cluster[pairs.second], first, 0).astype(np.intp)
        seen, due = (
            sum_by(common, counts, 0)[common] - counts
            for counts in (self.pairs.observed, implied * self.pairs.expected)
        )
        return np.fmin(ratio(seen, due), 1)

    def share_of_partners(self, rater: int, theirs: Ints) -> float:
        """The share that a rater as precise as the partners would show with them."""
        pairs = self.meetings.pairs
        is_first = pairs.first[theirs] == rater
        first, second = (record[theirs].share_near(self.usual) for record in self.elsewhere)
        share = np.where(is_first, second, first)
        mean = np.average(share, weights=self.pairs.responses[theirs])
        return float(np.sqrt(np.clip(2 * mean**2 - self.usual**2, 0, self.usual**2)))


def _by_rater(shared: Meetings, missed: Floats, expected: Floats) -> Floats:
    """Each rater's disagreements, in responses: seen, expected, and ordinary on the same items."""
    unit, rater, item = shared.units
    count, seen, due = (sum_by(unit, values, 0) for values in (None, missed, expected))
    ordinary = count * ratio(sum_by(item, due, 0), sum_by(item, count, 0))[item]
    totals = np.array([sum_by(rater, v, shared.raters) for v in (count, seen, due, ordinary)])
    return totals[1:] * shared.shared_responses / totals[0].clip(1)


def _worth_of_a_response(reads: Reads, surprise: Floats) -> float:
    """How many independent comparisons one rater's scores on one response amount to."""
    responses = float(reads.meetings.shared_responses.sum())
    if responses == len(surprise):
        return 1.0
    clustered = reads.standard_error(reads.mean(surprise) * reads.scores)
    design_effect = np.nan_to_num(ratio(clustered @ clustered, surprise @ surprise))
    return max(len(surprise) / responses / max(float(design_effect), 1), 1)
