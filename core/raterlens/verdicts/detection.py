"""Detecting faults: fit the habits, watch each rater, divide suspects' histories, refit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np

from raterlens.numerics.arrays import Bools, Floats, Ints, compact
from raterlens.numerics.groups import Groups
from raterlens.verdicts.evidence import UNTIMED
from raterlens.verdicts.fit import Fit, fit_habits
from raterlens.verdicts.flags import FEWEST_RESPONSES
from raterlens.verdicts.habits import HABITS, KINDS, SOUND
from raterlens.verdicts.likelihood import Likelihood
from raterlens.verdicts.pool import PoolEvidence
from raterlens.verdicts.segments import Segments
from raterlens.verdicts.stretches import Stretch, divide, turning_point
from raterlens.verdicts.watch import Blocks, watch

_FACTOR_PER_RATER = 6
"""The bar is this times the number of raters. Ville's inequality then bounds the share of sound
pools that ever raise a flag at 1 in 6. Evidence comes in jumps that overshoot the bar, and the
measured share is about a fifth of the bound."""
_FEWEST_TESTS = 30
"""A small pool knows its own usual rater less well, so it is held to the bar of this many."""
_DECISIVE = 20
"""The Bayes factor that rules a fault out, or that a suspect's further stretch needs."""
_FEWEST_TO_FLAG = 5
_LIKELY = 0.1
"""With this chance of any fault at present, a rater is not called fine."""
_MOSTLY = 0.5
_MOST_FITS = 4
_EARLY_ROUNDS = 8
"""About as many as a fit needs where partners are well mixed."""
_READS_AT_ONCE = 200_000


@dataclass(frozen=True, eq=False)
class DetectedFault:
    """A stretch in which a rater's habit was faulty beyond doubt."""

    rater: int
    kind: str
    reads: Ints
    """Those of `PoolEvidence.reads` in it, in order."""
    log_factor: float
    follows_quality: bool
    """False where the scores are random, constant or reversed."""
    began: int | None
    """The time of its first read; None if the rater's history begins with it."""
    ended: int | None
    """The time of the first read after it; None while it goes on."""

    def covers(self, time: Ints) -> Bools:
        """Which of these times lie in the stretch."""
        has_begun = time >= (UNTIMED if self.began is None else self.began)
        return has_begun if self.ended is None else has_begun & (time < self.ended)


@dataclass(frozen=True, eq=False)
class Histories:
    """Some raters' reads in order, with their likelihood under each habit, block by block."""

    reads: Ints
    rater: Ints
    blocks: Blocks
    log_likelihood: Floats
    prior: Floats

    def of_one(self, place: int) -> tuple[Floats, Ints]:
        """One rater's blocks of `log_likelihood`, and where each begins and the last ends."""
        first, count = self.blocks.raters.starts[place], self.blocks.raters.sizes[place]
        blocks = slice(first, first + count)
        starts = self.blocks.starts[blocks]
        return self.log_likelihood[blocks], np.append(
            starts, starts[-1] + self.blocks.reads[blocks][-1]
        )


class Detection:
    faults: list[DetectedFault]
    is_cleared: Bools

    def __init__(self, pool: PoolEvidence) -> None:
        self.pool = pool
        self.is_tested = pool.has_colleagues | pool.has_keys
        self._bar = np.log(max(self.is_tested.sum(), _FEWEST_TESTS) * _FACTOR_PER_RATER)
        self.segments = Segments.of(pool.reads.raters, [])
        earlier: Fit | None = None
        for fits in range(1, _MOST_FITS + 1):
            # A change shows in the partners' gaps too, until the fit knows whose it is.
            segments, earlier = self._fit_and_test(earlier), self.fit
            is_settled = np.array_equal(segments.rater, self.segments.rater)
            if is_settled or fits < _MOST_FITS:
                self.segments = segments
            if is_settled:
                break
        self.converged = self.fit.converged
        self.is_settled = is_settled
        """False if the change points were still moving after the last fit."""
        if not self.converged:
            self._keep_what_shows_early()

    def _fit_and_test(self, earlier: Fit | None, rounds: int | None = None) -> Segments:
        """The segments that a new fit implies. It sets `fit`, `likelihood` and what they show."""
        self.fit = fit_habits(self.pool, self.segment_of_read, len(self.segments), earlier, rounds)
        self.likelihood = Likelihood.of(self.pool, self.fit)
        return self._test_histories()

    def _keep_what_shows_early(self) -> None:
        """Goes back to the fit's first rounds, and keeps the verdicts that they and its last share.

        A fit that never settles is wandering where the ratings leave it free, as along a line of
        partners, and there it can make anyone look faulty.
        """
        faults, is_cleared = {(fault.rater, fault.kind) for fault in self.faults}, self.is_cleared
        self._fit_and_test(None, _EARLY_ROUNDS)
        self.faults = [fault for fault in self.faults if (fault.rater, fault.kind) in faults]
        self.is_cleared &= is_cleared

    @property
    def segment_of_read(self) -> Ints:
        reads = self.pool.reads
        return self.segments.find(reads.rater * reads.is_peer, reads.time)

    def histories(
        self, chosen: Bools, likelihood: Likelihood, position: Ints
    ) -> Iterator[Histories]:
        """The histories of the `chosen` reads, some raters at a time.

        `position` is each read's place in `likelihood`.
        """
        everything = self.pool.everything
        turns = np.flatnonzero(chosen.take(everything.in_turn))
        order, before = everything.in_turn.take(turns), everything.scored_before.take(turns)
        in_order = everything.rater.take(order)
        firsts = np.searchsorted(in_order, np.arange(everything.raters))
        firsts = firsts[Groups.of(firsts // _READS_AT_ONCE).starts]
        for part in starmap(slice, pairwise(np.unique(np.append(firsts, len(order))))):
            rater, reads = in_order[part], position.take(order[part])
            blocks = Blocks.of(rater, everything.time.take(order[part]), before[part])
            rater = rater[blocks.starts[blocks.raters.starts]]
            table = likelihood.by_block(reads, blocks.starts)
            yield Histories(reads, rater, blocks, table, HABITS.prior(self._is_two_point[rater]))

    @cached_property
    def _is_two_point(self) -> Bools:
        cuts = self.pool.cuts
        return cuts.keep_to_two_points(self.pool.everything.rater, cuts.ladder)

    def _test_histories(self) -> Segments:
        """The segments that the faults imply. It also sets `faults` and `is_cleared`."""
        pool = self.pool
        self.faults = []
        self.is_cleared = np.zeros(pool.reads.raters, dtype=bool)
        changes = []
        chosen, position = np.zeros_like(pool.is_checked), np.zeros(len(pool.everything), np.intp)
        chosen[pool.checked] = pool.is_voter & np.append(self.is_tested, False)[pool.reads.rater]
        position[pool.checked] = np.arange(len(pool.reads))
        for found in self.histories(chosen, self.likelihood, position):
            watched = watch(found.blocks, found.log_likelihood, found.prior)
            latest = np.add.reduceat(found.log_likelihood, found.blocks.raters.starts)
            for suspect in np.flatnonzero(watched.log_factor >= self._bar).tolist():
                table, edges = found.of_one(suspect)
                stretches = divide(table, found.prior[suspect])
                latest[suspect] = table[stretches[-1].start :].sum(0)
                changes += self._record(int(found.rater[suspect]), found.reads, edges, stretches)
            is_unlikely = watched.chance_now[:, HABITS.sound :].sum(1) < _LIKELY
            self.is_cleared[found.rater] = is_unlikely & _rules_out_faults(latest, found.prior)
        self.is_cleared &= pool.checked_responses >= FEWEST_RESPONSES
        return Segments.of(pool.reads.raters, changes)

    def _record(
        self, rater: int, reads: Ints, edges: Ints, stretches: list[Stretch]
    ) -> list[tuple[int, int]]:
        """The changes of habit around a suspect's proven faults, which it adds to `faults`."""
        time = self.pool.reads.time
        bounds = [edges[0]]
        for earlier, later in pairwise(stretches):
            first = max(edges[later.start - 1], bounds[-1])
            near = reads[first : edges[later.start + 1]]
            chances = self.likelihood.by_block(near, np.arange(len(near)))
            preference = chances[:, earlier.habit] - chances[:, later.habit]
            bounds.append(first + turning_point(preference, time[near]))
        bounds.append(edges[-1])
        moments = [int(time[reads[bound]]) for bound in bounds[1:-1]]
        found = [
            DetectedFault(
                rater,
                KINDS[stretch.kind],
                reads[slice(*ends)],
                stretch.log_factor,
                bool(HABITS.slope[stretch.habit] > 0),
                *dates,
            )
            for stretch, ends, dates in zip(
                stretches, pairwise(bounds), pairwise([None, *moments, None]), strict=True
            )
            if stretch.kind != SOUND and stretch.log_factor >= np.log(_DECISIVE)
        ]
        response = self.pool.reads.response
        found = [f for f in found if len(compact(response[f.reads])[0]) >= _FEWEST_TO_FLAG]
        if len(stretches) > 1:
            found = [fault for fault in found if not self._rests_on_one_partner(fault.reads)]
        self.faults += found
        return [(rater, moment) for moment in moments] if found else []

    def _rests_on_one_partner(self, stretch: Ints) -> bool:
        """Whether two raters read mostly with each other then, so that either may have changed."""
        reads = self.pool.reads
        partners = reads.lone_partner[stretch]
        counts = np.bincount(partners + 1)[1:]
        if counts.max(initial=0) <= _MOSTLY * len(stretch):
            return False
        began, ended = reads.time[stretch[[0, -1]]]
        is_then = (reads.scorer == counts.argmax()) & (reads.time >= began) & (reads.time <= ended)
        elsewhere = is_then & (reads.lone_partner != reads.scorer[stretch[0]])
        return bool(elsewhere.sum() < _MOSTLY * counts.max())


def _rules_out_faults(log_likelihood: Floats, prior: Floats) -> Bools:
    """For each rater, whether each documented fault is decisively less likely than none."""
    joint = prior * np.exp((log_likelihood - log_likelihood.max(1, keepdims=True)).clip(-60))
    kinds = HABITS.documented.astype(np.float32)
    sound = joint[:, : HABITS.sound].sum(1, keepdims=True)
    return (_DECISIVE * (joint @ kinds) <= sound * (prior @ kinds)).all(1)
