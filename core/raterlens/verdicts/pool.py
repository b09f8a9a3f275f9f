"""The reads that can be checked, arranged for the model, and estimates to start it from."""

from functools import cached_property

import numpy as np

from raterlens.agreement.meetings import group_sizes
from raterlens.numerics.arrays import Bools, Floats, Ints, compact, mean_by, ratio, sum_by
from raterlens.numerics.groups import Groups, components
from raterlens.verdicts.batches import Batches
from raterlens.verdicts.cut_points import CutPoints
from raterlens.verdicts.evidence import Evidence
from raterlens.verdicts.normal import single
from raterlens.verdicts.selection import chosen_by_score

FEWEST_PEERS = 3
"""Of two raters who differ, the scores cannot say which is off."""
_USUAL_RELIABILITY = 0.75
_PRIOR_READS = 10
"""What a pooled or usual figure is worth beside a task's own."""
_RELATED_TASKS = 0.1
"""Tasks that correlate less, or not clearly so, say nothing about each other."""
_MOST_SPECIFIC = 4.0
_CLEARLY = 2.5
"""Standard errors."""
_READS_IN_A_PERIOD, _RATERS_IN_A_PERIOD, _MOST_PERIODS = 300, 5, 12
_SHARE_PRESENT = 0.7
"""With fewer of the raters at work in a period, its usual rater would be whoever was there."""


class PoolEvidence:
    """The pool's reads: `everything`, and the `reads` that something else is known about.

    `is_independent` is false for a rater who is taken for an adjudicator.
    """

    def __init__(self, everything: Evidence, is_independent: Bools) -> None:
        self.everything, self.cuts = everything, CutPoints.of(everything)
        impression = self.cuts.middle[self.cuts.band]
        # The share of an impression's variance that its band reveals.
        self._revealed = max(float(impression.var()), 0.05)
        across = _correlation_across_tasks(everything, impression)
        self.uses_other_tasks = across is not None
        self.is_checked = everything.partners > 0
        if self.uses_other_tasks:
            self.is_checked |= everything.other_tasks > 0
        self.reads = reads = everything.take(self.is_checked)
        self.checked = checked = (
            slice(None) if reads is everything else np.flatnonzero(self.is_checked)
        )
        """Where `reads` are in `everything`."""
        self.band, self.ladder = self.cuts.band[checked], self.cuts.ladder[checked]
        self.batches = Batches(everything, self.is_checked, checked, impression)
        self.was_chosen = chosen_by_score(everything, impression)[checked]
        self.is_voter = reads.is_peer & np.append(is_independent, False)[reads.rater]
        impression = impression[checked]
        self.runs_backwards = self._runs_backwards(impression)
        self.reliability, self.specific = self._starting_values(
            np.where(self.runs_backwards, -impression, impression), across
        )
        self.specific_by_read = single(self.specific)[reads.task]

    def _runs_backwards(self, impression: Floats) -> Bools:
        """For each read, a first guess at whether its scorer runs against their partners."""
        reads = self.reads
        product = impression * reads.by_others(impression) / reads.partners.clip(1)
        total, squares = (sum_by(reads.scorer, values, 0) for values in (product, product**2))
        is_against = (total < -_CLEARLY * np.sqrt(squares))[reads.scorer]
        return is_against & (is_against.sum() < len(reads) / 2) & reads.is_peer

    def _starting_values(self, impression: Floats, across: Floats | None) -> tuple[Floats, Floats]:
        """For each task: the usual reliability, and its own variance for 1 of general quality."""
        reads, tasks = self.reads, int(self.everything.task.max()) + 1
        partners = reads.partners.clip(1)
        is_shared = reads.partners > 0
        gap = (impression - reads.by_others(impression) / partners) ** 2 / (1 + 1 / partners)
        count = sum_by(reads.task, is_shared, tasks)
        seen = count - sum_by(reads.task, gap * is_shared, tasks) / self._revealed
        prior = (seen.sum() + _PRIOR_READS * _USUAL_RELIABILITY) / (count.sum() + _PRIOR_READS)
        if across is not None:
            prior = np.where(count > 0, np.maximum(prior, across), across)
        within = (seen + _PRIOR_READS * prior) / (count + _PRIOR_READS)
        reliability = self._unrounded(within)
        if across is None:
            return reliability, np.zeros(tasks)
        return reliability, (reliability / self._unrounded(across) - 1).clip(0, _MOST_SPECIFIC)

    def _unrounded(self, correlation: Floats) -> Floats:
        """Roughly the polychoric correlation, which is near enough to start from."""
        return correlation.clip(0.1, 0.99) ** np.sqrt(self._revealed)

    @cached_property
    def setting(self) -> Ints:
        """A code for each kind of work that has a usual rater of its own.

        Each task has one, and so have its validity papers. With most raters present each period has
        too, so that a change in the whole pool, or in an engine, is held against nobody.
        """
        reads = self.reads
        kind = compact(reads.topic * (self.cuts.ladder.max() + 1) + self.ladder)[1]
        kind = compact((kind * 2 + reads.is_keyed) * 2 + reads.is_peer)[1]
        if not reads.is_timed:
            return kind
        periods = (np.bincount(kind) // _READS_IN_A_PERIOD).clip(1, _MOST_PERIODS)[kind]
        moments = np.sort(reads.time[reads.is_peer])[:: max(len(reads) // 2000, 1)]
        period = np.searchsorted(moments, reads.time) * periods // (len(moments) + 1)
        dated = kind * (_MOST_PERIODS + 1) + period
        present, everyone = (self._raters_in(code) for code in (dated, kind))
        is_busy = present >= np.maximum(_RATERS_IN_A_PERIOD, _SHARE_PRESENT * everyone)
        return compact(np.where(is_busy, dated, dated - period + _MOST_PERIODS))[1]

    def _raters_in(self, code: Ints) -> Ints:
        """For each read, how many raters have reads with its code."""
        size = self.reads.raters + 1
        return np.bincount(compact(code * size + self.reads.rater)[0] // size)[code]

    @cached_property
    def group(self) -> Ints:
        """A label for each rater, equal for those whose levels can be compared.

        A shared paper joins two raters, and so does a task on which both meet a key, an engine,
        a back-reader or the candidates' other tasks.
        """
        reads, tasks = self.reads, len(self.specific)
        is_outside, node = ~reads.is_peer, reads.rater.copy()
        outsiders, outside = compact(reads.scorer[is_outside] * tasks + reads.task[is_outside])
        node[is_outside] = reads.raters + tasks + outside
        first, second = node[reads.papers.starts][reads.papers.index], node
        if self.uses_other_tasks:
            joined = reads.is_peer & (reads.other_tasks > 0)
            first = np.r_[first, reads.raters + reads.topic[joined]]
            second = np.r_[second, node[joined]]
        nodes = reads.raters + tasks + len(outsiders)
        return components(first, second, nodes)[: reads.raters]

    @cached_property
    def checked_reads(self) -> Floats:
        """For each rater, how many of their reads as a peer were checked."""
        return sum_by(self.reads.rater[self.reads.is_peer], None, self.reads.raters)

    @cached_property
    def checked_responses(self) -> Floats:
        """`checked_reads`, counting a response once whatever its tasks or sittings."""
        reads = self.reads
        if reads.same_response is None:
            return self.checked_reads
        share = (
            1 / sum_by(reads.same_response, reads.is_peer, 0)[reads.same_response][reads.is_peer]
        )
        return sum_by(reads.rater[reads.is_peer], share, reads.raters).round()

    @cached_property
    def has_colleagues(self) -> Bools:
        """Whether each rater is one of enough to have a usual one among them."""
        votes = sum_by(self.reads.rater[self.is_voter], None, self.reads.raters) > 0
        return votes & (sum_by(self.group, votes, 0)[self.group] >= FEWEST_PEERS)

    @cached_property
    def is_comparable(self) -> Bools:
        """Whether anything but the rater's own scores bears on their level."""
        reads = self.reads
        beside_any = sum_by(reads.rater, reads.partners, reads.raters + 1)[:-1] > 0
        return beside_any | (group_sizes(self.group) > 1)

    @cached_property
    def has_keys(self) -> Bools:
        reads = self.reads
        return sum_by(reads.rater[self.is_voter & reads.is_keyed], None, reads.raters) > 0


def _correlation_across_tasks(reads: Evidence, impression: Floats) -> Floats | None:
    """For each task, the share of its scores' variance that is the candidate's general quality."""
    if not reads.has_other_tasks:
        return None
    has_others = reads.other_tasks > 0
    centred = impression - mean_by(reads.task, impression, 0)[reads.task]
    others = reads.on_other_tasks(reads.papers.mean(centred)) / reads.other_tasks.clip(1)
    product = centred * others * has_others / max(float(centred.var()), 1e-9)
    pooled = float(ratio(product.sum(), has_others.sum()))
    responses = len(Groups.of(reads.response[has_others]))
    if (
        not pooled > _RELATED_TASKS
        or pooled * responses**0.5 < _CLEARLY * product[has_others].std()
    ):
        return None
    count = sum_by(reads.task, has_others, 0)
    own = (sum_by(reads.task, product, 0) + 5 * _PRIOR_READS * pooled) / (count + 5 * _PRIOR_READS)
    # A task's correlation with the others is its loading times theirs.
    return own.clip(0) ** 2 / pooled
