"""One verdict on each rater from all the evidence, with each fault named once and as what it is."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.agreement.meetings import Meetings, number_groups
from raterlens.arrays import Bools, Floats, mean_by, sum_by
from raterlens.findings import Findings
from raterlens.ratings import Ratings
from raterlens.reliability.reads import Reads
from raterlens.verdicts.accuracy import Accuracy, ranks
from raterlens.verdicts.back_reads import BackReads
from raterlens.verdicts.confined import confined_flags
from raterlens.verdicts.discussion import to_discuss
from raterlens.verdicts.evidence import Evidence, with_every_source
from raterlens.verdicts.flags import FEWEST_RESPONSES, Flag
from raterlens.verdicts.halo import halo_flags
from raterlens.verdicts.inquiry import Inquiry
from raterlens.verdicts.parameters import LOG_ERROR, SLOPE
from raterlens.verdicts.pool import FEWEST_PEERS, Pool
from raterlens.verdicts.sentences import Wording

RANKING = ("typical_error", "typical_error_se", "rank", "rank_low", "rank_high")
ON_ANY_EVIDENCE = ("level", "compared_group", *RANKING)
"""The rater columns that need no partner, since a key or any other check will do."""
_FEWEST_TO_RANK = 2
_SIDE_EFFECTS = {
    # One score for everything misses the criteria that differ, and misses easy and hard ones.
    "halo": ("erratic", "criterion_bias"),
    # A narrow band is too high on hard criteria and tasks, and too low on easy ones.
    "central": ("halo", "criterion_bias", "task_bias"),
    "reversed": ("halo", "criterion_bias", "task_bias"),
    "task_bias": ("erratic",),
}


class Verdicts:
    def __init__(
        self, ratings: Ratings, peers: Reads, is_adjudicator: Bools, cluster: Floats | None
    ) -> None:
        """`peers` are the reads that raters share. `cluster` is given where there are schools."""
        self._names, self._peers, self._is_adjudicator = ratings.rater.labels, peers, is_adjudicator
        self.ratings = with_every_source(ratings)
        self.pool = Pool(Evidence.of(self.ratings, ratings.is_engine, cluster), ~is_adjudicator)
        self.inquiry = Inquiry(self.pool)
        self.accuracy = Accuracy(self.inquiry, self.ratings.span[self.pool.reads.row])

    @cached_property
    def _meetings(self) -> Meetings:
        return Meetings(self.ratings)

    @cached_property
    def _by_criterion(self) -> Reads | None:
        """Every source's reads of shared work, where there are criteria or tasks to tell apart."""
        ratings, peers = self.ratings, self._peers.meetings.ratings
        if ratings.items == 1 or not self._meetings.is_shared.any():
            return None
        shape = self._meetings.is_shared.sum(), ratings.rater.size, ratings.items
        if shape == (len(peers), peers.rater.size, peers.items):
            return self._peers
        return Reads.of(self._meetings.shared)

    def flags(self) -> list[Flag]:
        wording = Wording(self.ratings, self.pool, self.accuracy)
        flags = [wording.flag(f, self.inquiry.is_cleared[f.rater]) for f in self.inquiry.faults]
        if (reads := self._by_criterion) is None:
            return flags
        others = (0, reads.raters - len(self._names))
        judged, spread = np.pad(self.pool.has_colleagues, others), np.pad(self._spread, others)
        confined = [c for f in ("criterion", "task") for c in confined_flags(reads, f, judged)]
        flags += [*halo_flags(reads, spread, judged), *(c.flag for c in confined)]
        caused = {
            (f.rater, kind)
            for f in flags
            for kind in _SIDE_EFFECTS.get(f.kind, ())
            if f.began is None
        }
        flags = [flag for flag in flags if (flag.rater, flag.kind) not in caused]
        explained = {c.flag.rater for c in confined if c.is_sound_elsewhere and c.flag in flags}
        return [f for f in flags if f.rater not in explained or f.kind not in ("severe", "lenient")]

    @property
    def _spread(self) -> Floats:
        """The SD of each rater's scores against the usual rater's."""
        fit, rater = self.inquiry.fit, self.inquiry.spells.rater
        signal, noise = (fit.usual[SLOPE] ** 2).mean(), np.exp(2 * fit.usual[LOG_ERROR]).mean()
        own = signal * (1 + fit.habits[SLOPE]) ** 2 + noise * np.exp(2 * fit.habits[LOG_ERROR])
        return np.sqrt(mean_by(rater, own, 0) / (signal + noise))

    @cached_property
    def is_peer(self) -> Bools:
        """Whether each rater is a person who makes ordinary reads."""
        everything = self.pool.everything
        reads = sum_by(everything.rater[everything.is_peer], None, everything.raters)
        return (reads > 0) & ~self._is_adjudicator

    @cached_property
    def is_judged(self) -> Bools:
        """False where no number of such reads would bring a verdict."""
        checked = self.pool.checked_reads
        may_yet_meet = (checked < FEWEST_RESPONSES) & (self.is_peer.sum() >= FEWEST_PEERS)
        return self.is_peer & (self.pool.has_colleagues | may_yet_meet | (checked == 0))

    def statuses(self, flags: list[Flag]) -> list[str]:
        cases = {
            "flagged": self.is_flagged(flags),
            "not judged": ~self.is_judged,
            "fine": self.inquiry.is_cleared,
        }
        return np.select(list(cases.values()), list(cases), "too few to tell").tolist()

    def is_flagged(self, flags: list[Flag]) -> Bools:
        return self._names.isin([n for f in flags if f.ended is None for n in (f.rater, f.partner)])

    def findings(self, is_dependent: Bools) -> Findings:
        """`is_dependent` marks those who agree too well, whom a rank would flatter."""
        pool, accuracy = self.pool, self.accuracy
        checked = pool.checked_reads
        groups = number_groups(pool.group, checked > 0)
        found = Findings(
            {"checked": checked.astype(int), "compared_group": groups},
            {
                "compared_groups": int(np.nanmax(groups, initial=0)),
                "verdicts_converged": self.inquiry.converged,
            },
            notes=list(self._notes()),
        )
        found.explain(("compared_group",), "Only a rater whose work was checked is in a group.")
        if not checked.any():
            return found
        is_ranked = pool.has_colleagues & ~is_dependent & (checked >= _FEWEST_TO_RANK)
        error, se = (
            np.where(is_ranked, v, np.nan) for v in accuracy.typical_error(self._by_criterion)
        )
        found.raters |= ranks(error, se, groups) | {
            "level": np.where(pool.is_comparable, accuracy.level, np.nan),
            "typical_error": error * accuracy.span,
            "typical_error_se": se * accuracy.span,
        }
        if is_dependent.any():
            found.explain(
                RANKING,
                "Raters who may not be scoring independently, or whose work has seldom been "
                "checked, have no typical error or rank: matching a partner would flatter them.",
            )
        found.explain(
            ("level",), "A level needs work that can be set beside a colleague's or a key."
        )
        return found.explain(
            RANKING,
            "Typical error and rank are for people, among three or more whose work is checked "
            "in a way that shows whose error a disagreement is.",
        )

    def _notes(self) -> Iterator[str]:
        if not self.inquiry.converged:
            yield (
                "The model behind the verdicts did not converge: these ratings do not pin down "
                "every rater's habit. Treat levels, ranks and flags as rough."
            )
        if (self.is_peer & ~self.is_judged & ~self.pool.has_keys).any():
            yield (
                "Where two raters share work only with each other, or a task has fewer than three "
                "raters, the scores cannot say who is off, so none of them is flagged alone or "
                "called fine."
            )

    def back_reads(self, flags: list[Flag]) -> BackReads:
        return BackReads(self.ratings, self.inquiry, self.is_flagged(flags), self.is_peer)

    def to_discuss(self, rater: int, flag: pd.Series | None) -> pd.DataFrame:
        return to_discuss(self._meetings, self._expected, rater, flag)

    @cached_property
    def _expected(self) -> Floats:
        """For each rating, the usual rater's score by the candidate's other tasks alone."""
        reads = self.pool.reads
        alone = reads.partners == 0
        gap = (reads.value - self.accuracy.expected)[alone]
        ratings = self.ratings
        paper = ratings.response.codes * ratings.task.size + ratings.task.codes
        read = paper * ratings.rater.size + ratings.rater.codes
        by_read = pd.Series(gap).groupby(read[reads.row[alone]]).mean()
        return ratings.score - by_read.reindex(read).to_numpy()
