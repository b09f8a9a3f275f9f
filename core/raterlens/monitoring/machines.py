"""Raters and pairs who agree too well to be independent.

The Rasch model expects equal precision, so the best raters beat it too. An excess is therefore
flagged only if precision cannot explain it: it is larger than a flawless rater could reach with
the same partners, or it has the shape of copying, which adds exact matches and leaves the
other scores as scattered as before.
"""

from dataclasses import astuple, dataclass
from functools import cached_property

import numpy as np
from scipy.special import rel_entr

from raterlens.agreement.observed import Comparisons
from raterlens.arrays import Bools, Floats, Ints, ratio, sum_by
from raterlens.groups import Groups
from raterlens.monitoring.copying import copying_shape, pool_pattern
from raterlens.monitoring.evidence import FEWEST_RESPONSES, Flag, bar
from raterlens.rasch.report import RaschReport

_EDGE = 0.92
"""Many sound raters disagree only this share as often as expected."""
_MATTERS = 0.8
"""Disagreeing this share as often as expected, or less, is a Rasch kappa of 0.2 or more."""
_SMALLEST = 0.5**0.5
"""A rater with no error of their own disagrees about this share as often as a usual one."""
_FLAWLESS = 0.75
"""The same for the best that people reach."""
_PAST_FLAWLESS = 0.85
"""A share of the flawless rate that no difference in the shape of errors accounts for."""
_PAST_PAIR_FLOOR = 0.7
"""Likewise for a pair, where it is wider: two raters may also read the rubric alike."""
_CONFIRMED, _CONFIRMED_PAST_FLOOR = 2.4, 2.0
"""Only raters with a proven excess are asked this second question, so it needs no correction."""


@dataclass(frozen=True)
class _Record:
    """Disagreements seen and expected, with each response counting once."""

    responses: Floats
    observed: Floats
    expected: Floats

    def __getitem__(self, chosen: Ints | int) -> "_Record":
        return _Record(self.responses[chosen], self.observed[chosen], self.expected[chosen])

    def __sub__(self, part: "_Record") -> "_Record":
        return _Record(
            self.responses - part.responses,
            self.observed - part.observed,
            self.expected - part.expected,
        )

    @property
    def share(self) -> Floats:
        """Of the disagreements expected, how many were seen."""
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


def machine_flags(
    report: RaschReport, comparisons: Comparisons, cluster: Floats | None
) -> list[Flag]:
    """`cluster` is given where the raters fall into schools."""
    return _Inquiry(report, comparisons, cluster).flags()


class _Inquiry:
    def __init__(
        self, report: RaschReport, comparisons: Comparisons, cluster: Floats | None
    ) -> None:
        self.meetings = meetings = report.fit.model.meetings
        self.comparisons, self.cluster = comparisons, cluster
        self.names = meetings.ratings.rater.labels
        shared = np.flatnonzero(meetings.is_shared)
        missed = 1 - meetings.matches[shared] / meetings.partners[shared]
        expected = 1 - report.expected.by_rating[shared] / meetings.partners[shared]
        rater, responses = meetings.rater[shared], meetings.shared_responses
        per_rating = np.nan_to_num(ratio(responses, sum_by(rater, None, meetings.raters)))
        totals = (per_rating * sum_by(rater, v, meetings.raters) for v in (missed, expected))
        self.raters = _Record(responses, *totals)
        self.worth = self._worth_of_a_response(shared, missed - expected)
        counts = report.expected
        responses_met = meetings.pairs.responses * (counts.pair_opportunities > 0)
        per_pair = responses_met / counts.pair_opportunities.clip(1)
        self.pairs = _Record(
            responses_met,
            per_pair * (counts.pair_opportunities - counts.pair_observed),
            per_pair * (counts.pair_opportunities - counts.pair_expected),
        )
        # Against the pool's own share, so that an excess common to all accuses nobody.
        typical = self.raters.share[responses >= FEWEST_RESPONSES]
        self.usual = (
            min(float(np.median(np.nan_to_num(typical, nan=1))), 1) if len(typical) > 4 else 1
        )

    def _worth_of_a_response(self, shared: Ints, surprise: Floats) -> float:
        """How many independent comparisons one rater's scores on one response amount to."""
        meetings = self.meetings
        response = meetings.responses.index[shared]
        reads = meetings.shared_responses.sum()
        if reads == len(shared):
            return 1.0
        by_read = Groups.of(response).summed(meetings.rater[shared], meetings.raters, surprise)
        design_effect = np.nan_to_num(ratio(by_read.data @ by_read.data, surprise @ surprise))
        return max(len(shared) / reads / max(float(design_effect), 1), 1)

    def flags(self) -> list[Flag]:
        pairs = self.meetings.pairs
        suspect_pairs = self._suspect_pairs()
        is_suspect = _has_excess(self.raters, self.usual, self.worth, _EDGE)
        found = {
            r: self._examine_rater(r, suspect_pairs) for r in np.flatnonzero(is_suspect).tolist()
        }
        machines = [rater for rater, flag in found.items() if flag]
        unexplained = ~np.isin(pairs.first, machines) & ~np.isin(pairs.second, machines)
        by_pair = [
            self._examine_pair(p) for p in np.flatnonzero(suspect_pairs & unexplained).tolist()
        ]
        return [flag for flag in (*found.values(), *by_pair) if flag]

    @cached_property
    def _elsewhere(self) -> tuple[_Record, _Record]:
        """For each pair, its first and its second member's record with everybody else."""
        pairs, raters = self.meetings.pairs, self.meetings.raters
        both = np.concatenate([pairs.first, pairs.second])
        whole = _Record(*(sum_by(both, np.tile(v, 2), raters) for v in astuple(self.pairs)))
        return whole[pairs.first] - self.pairs, whole[pairs.second] - self.pairs

    @cached_property
    def _pair_shares(self) -> tuple[Floats, Floats]:
        """The share of expected disagreement that each pair's precision implies, and its floor."""
        first, second = self._elsewhere
        totals = (v.sum(keepdims=True) for v in astuple(self.pairs))
        rest = (_Record(*totals) - first - second - self.pairs).share_near(self.usual)
        likely = [record.share_near(self.usual) for record in (first, second)]
        lowest = [
            np.fmax(
                r.share - ratio(1.5, np.sqrt(self.worth * r.expected.clip(0))), _SMALLEST * rest
            )
            for r in (first, second)
        ]
        # Disagreement goes as the SD of the difference, and two raters' error variances add.
        implied, floor = (np.sqrt((a**2 + b**2 - rest**2).clip(0)) for a, b in (likely, lowest))
        implied, floor = np.minimum(implied, self.usual), np.minimum(floor, self.usual)
        kinship = self._kinship(implied)
        return implied * kinship, floor * kinship

    def _kinship(self, implied: Floats) -> Floats:
        """A school's raters agree better than precision implies, as its other pairs show."""
        pairs = self.meetings.pairs
        if self.cluster is None:
            return np.ones(len(pairs))
        first = self.cluster[pairs.first]
        school = np.where(first == self.cluster[pairs.second], first, 0).astype(np.intp)
        seen, due = (
            sum_by(school, counts, 0)[school] - counts
            for counts in (self.pairs.observed, implied * self.pairs.expected)
        )
        return np.fmin(ratio(seen, due), 1)

    def _suspect_pairs(self) -> Bools:
        enough = np.flatnonzero(self.pairs.responses >= FEWEST_RESPONSES)
        suspect = np.zeros(len(self.pairs.responses), dtype=bool)
        if len(enough):
            implied = self._pair_shares[0][enough]
            suspect[enough] = _has_excess(self.pairs[enough], implied, self.worth, 1)
        return suspect

    def _examine_rater(self, rater: int, suspect_pairs: Bools) -> Flag | None:
        pairs = self.meetings.pairs
        theirs = np.flatnonzero((pairs.first == rater) | (pairs.second == rater))
        record = self.raters[rater]
        share = float(record.share)
        if suspect_pairs[theirs].any() or len(theirs) == 1:
            # An excess that comes from one partner belongs to the pair, not to either of them.
            closest = theirs[np.nanargmax((self.pairs.expected - self.pairs.observed)[theirs])]
            theirs = theirs[theirs != closest]
            rest = self._elsewhere[int(pairs.second[closest] == rater)][closest]
            if not rest.share <= _MATTERS * self.usual:
                return None
            scale = min(float(record.responses / rest.responses), 1)
            record = _Record(rest.responses * scale, rest.observed * scale, rest.expected * scale)
            share = float(record.share)
        partners = (pairs.first + pairs.second)[theirs] - rater
        floor = _FLAWLESS * self._share_of_partners(rater, theirs)
        if share > _MATTERS * self.usual or not self._is_confirmed(
            record, floor, _PAST_FLAWLESS, rater, partners
        ):
            return None
        return self._flag(self.raters[rater], rater, None)

    def _share_of_partners(self, rater: int, theirs: Ints) -> float:
        """The share that a rater as precise as the partners would show with them."""
        pairs = self.meetings.pairs
        is_first = pairs.first[theirs] == rater
        first, second = (record[theirs].share_near(self.usual) for record in self._elsewhere)
        share = np.where(is_first, second, first)
        mean = np.average(share, weights=self.pairs.responses[theirs])
        return float(np.sqrt(np.clip(2 * mean**2 - self.usual**2, 0, self.usual**2)))

    def _examine_pair(self, pair: int) -> Flag | None:
        first, second = self.meetings.pairs.first[pair], self.meetings.pairs.second[pair]
        floor = self._pair_shares[1][pair]
        if not self._is_confirmed(
            self.pairs[pair], floor, _PAST_PAIR_FLOOR, first, np.array([second])
        ):
            return None
        return self._flag(self.pairs[pair], first, second)

    def _is_confirmed(
        self, record: _Record, floor: float, margin: float, rater: int, partners: Ints
    ) -> bool:
        """Whether precision, which cannot go below `floor`, fails to explain the record."""
        past_floor = float(record.shortfall(floor, self.worth))
        is_far_past = bool(record.share <= margin * floor)
        if is_far_past and past_floor >= _CONFIRMED_PAST_FLOOR:
            return True
        shape = copying_shape(self.meetings, self._pattern, rater, partners)
        return shape >= _CONFIRMED or (is_far_past and (shape + past_floor) / 2**0.5 >= _CONFIRMED)

    @cached_property
    def _pattern(self) -> Floats:
        return pool_pattern(self.comparisons, self.meetings.ratings.items, self.meetings.points)

    def _flag(self, record: _Record, rater: int, partner: int | None) -> Flag:
        seen, expected = (
            1 - record.observed / record.responses,
            1 - record.expected / record.responses,
        )
        name, responses = self.names[rater], int(record.responses)
        figures = (
            f"{seen:.0%} of the time, where independent raters would {expected:.0%} "
            f"({responses:,} shared responses), and careful scoring alone does not explain it"
        )
        if partner is None:
            message = (
                f"{name} gives exactly the partner's score {figures}; "
                "check whether the other score can be seen before their own is entered."
            )
        else:
            message = (
                f"{name} and {self.names[partner]} give exactly the same score {figures}; "
                "check whether they confer or see each other's scores. "
                "The scores cannot say which of them follows the other, if either does."
            )
        return Flag(
            name,
            "machine",
            size=float(seen - expected),
            unit="share of scores matching, above expected",
            evidence=float(record.shortfall(self.usual, self.worth)),
            responses=responses,
            message=message,
            partner=None if partner is None else self.names[partner],
        )


def _has_excess(record: _Record, usual: Floats | float, worth: float, edge: float) -> Bools:
    tests = int((record.responses >= FEWEST_RESPONSES).sum())
    is_large = record.share <= np.multiply(_MATTERS, usual)
    return is_large & (record.shortfall(edge * usual, worth) >= bar(tests, record.responses))
