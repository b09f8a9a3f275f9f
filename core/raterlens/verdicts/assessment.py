"""What all the evidence shows of each rater, with each fault named once and as what it is."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from raterlens.numerics.arrays import Bools, Floats, mean_by, sum_by
from raterlens.verdicts.accuracy import Accuracy, ranks
from raterlens.verdicts.detection import Detection
from raterlens.verdicts.discussion import to_discuss
from raterlens.verdicts.flags import FEWEST_RESPONSES, Flag
from raterlens.verdicts.gathering import Gathering
from raterlens.verdicts.halo import halo_flags
from raterlens.verdicts.interactions import Interaction
from raterlens.verdicts.parameters import LOG_ERROR, SLOPE
from raterlens.verdicts.pool import FEWEST_PEERS
from raterlens.verdicts.sentences import Wording

RANKING = ("typical_error", "typical_error_se", "rank", "rank_low", "rank_high")
_FEWEST_TO_RANK = 2
_SIDE_EFFECTS = {
    # One score for everything misses the criteria that differ, and misses easy and hard ones.
    "halo": ("erratic", "criterion_bias"),
    # A narrow band is too high on hard criteria and tasks, and too low on easy ones.
    "central": ("halo", "criterion_bias", "task_bias"),
    "reversed": ("halo", "criterion_bias", "task_bias"),
    "task_bias": ("erratic",),
}


class Assessment:
    """The model, fitted to what was `gathered`."""

    def __init__(self, gathered: Gathering) -> None:
        self._gathered, self.ratings, self.pool = gathered, gathered.ratings, gathered.pool
        self.is_adjudicator = gathered.is_adjudicator
        self.detection = Detection(self.pool)
        self.accuracy = Accuracy(self.detection, self.ratings.span[self.pool.reads.row])

    def flags(self, interactions: Sequence[Interaction], machines: Sequence[Flag]) -> list[Flag]:
        """The model's flags, with halo and interactions, less any that another explains."""
        gathered, wording = self._gathered, Wording(self.ratings, self.pool, self.accuracy)
        is_outvoted = self._is_outvoted_by(machines)
        faults = [fault for fault in self.detection.faults if not is_outvoted[fault.rater]]
        flags = [wording.flag(fault, self.detection.is_cleared[fault.rater]) for fault in faults]
        if (reads := gathered.by_criterion) is None:
            return flags
        spread, judged = map(gathered.by_scorer, (self._spread, self.pool.has_colleagues))
        flags += [*halo_flags(reads, spread, judged), *(c.flag for c in interactions)]
        caused = {
            (f.rater, kind)
            for f in flags
            for kind in _SIDE_EFFECTS.get(f.kind, ())
            if f.began is None
        }
        flags = [flag for flag in flags if (flag.rater, flag.kind) not in caused]
        explained = {c.flag.rater for c in interactions if c.is_sound_elsewhere and c.flag in flags}
        return [f for f in flags if f.rater not in explained or f.kind not in ("severe", "lenient")]

    def _is_outvoted_by(self, machines: Sequence[Flag]) -> Bools:
        """The raters who have too few colleagues to be judged, once a copy has no vote."""
        pool, names = self.pool, self._gathered.names
        copies = np.array([pool.group[names.get_loc(flag.rater)] for flag in machines], np.intp)
        votes = sum_by(pool.group, pool.has_colleagues, 0)
        votes -= sum_by(copies, None, len(votes))
        return (votes < FEWEST_PEERS)[pool.group] & ~pool.has_keys

    @property
    def _spread(self) -> Floats:
        """The SD of each rater's scores against the usual rater's."""
        fit, rater = self.detection.fit, self.detection.segments.rater
        signal, noise = (fit.usual[SLOPE] ** 2).mean(), np.exp(2 * fit.usual[LOG_ERROR]).mean()
        own = signal * (1 + fit.habits[SLOPE]) ** 2 + noise * np.exp(2 * fit.habits[LOG_ERROR])
        return np.sqrt(mean_by(rater, own, 0) / (signal + noise))

    @cached_property
    def is_peer(self) -> Bools:
        """Whether each rater is a person who makes ordinary reads."""
        everything = self.pool.everything
        reads = sum_by(everything.rater[everything.is_peer], None, everything.raters)
        return (reads > 0) & ~self.is_adjudicator

    @cached_property
    def is_judged(self) -> Bools:
        """Whether each rater has a verdict, or would with enough such reads."""
        checked = self.pool.checked_reads
        may_yet_meet = (checked < FEWEST_RESPONSES) & (self.is_peer.sum() >= FEWEST_PEERS)
        return self.is_peer & (self.pool.has_colleagues | may_yet_meet | (checked == 0))

    def statuses(self, flags: list[Flag]) -> list[str]:
        """For each rater: "flagged", "not judged", "fine" or "too few to tell"."""
        cases = {
            "flagged": self.is_flagged(flags),
            "not judged": ~self.is_judged,
            "fine": self.detection.is_cleared,
        }
        return np.select(list(cases.values()), list(cases), "too few to tell").tolist()

    def is_flagged(self, flags: list[Flag]) -> Bools:
        ongoing = [name for f in flags if f.ended is None for name in (f.rater, f.partner)]
        return self._gathered.names.isin(ongoing)

    def standing(self, is_dependent: Bools, groups: Floats) -> dict[str, Floats]:
        """Each rater's level, and the `RANKING` columns within their group.

        `is_dependent` marks those who agree too well, whom a rank would flatter.
        """
        pool, accuracy = self.pool, self.accuracy
        is_ranked = pool.has_colleagues & ~is_dependent & (pool.checked_reads >= _FEWEST_TO_RANK)
        error, se = (
            np.where(is_ranked, v, np.nan)
            for v in accuracy.typical_error(self._gathered.by_criterion)
        )
        return ranks(error, se, groups) | {
            "level": np.where(pool.is_comparable, accuracy.level, np.nan),
            "typical_error": error * accuracy.span,
            "typical_error_se": se * accuracy.span,
        }

    def to_discuss(self, rater: int, flag: pd.Series | None) -> pd.DataFrame:
        return to_discuss(self._gathered.meetings, self._expected, rater, flag)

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
