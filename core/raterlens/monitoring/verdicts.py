"""All the flags about how raters score, each fault named once and as what it is."""

import numpy as np

from raterlens.agreement.meetings import group_sizes
from raterlens.arrays import Bools, Floats
from raterlens.monitoring import effects
from raterlens.monitoring.confined import confined_flags
from raterlens.monitoring.drift import drift_flags
from raterlens.monitoring.evidence import Flag
from raterlens.monitoring.habits import Habits
from raterlens.monitoring.outsiders import between_clusters, consistent_with_self
from raterlens.reliability.precision import Precision
from raterlens.reliability.reads import Reads
from raterlens.reliability.structure import Structure

_SIDE_EFFECTS = {
    # One score for everything misses the criteria that differ, and misses easy and hard ones.
    "halo": ("erratic", "criterion_bias"),
    # A narrow band is too high on hard criteria and tasks, and too low on easy ones.
    # As the papers change, so does the gap.
    "central": ("halo", "criterion_bias", "task_bias", "drift"),
    "task_bias": ("erratic",),
    "drift": ("erratic",),
}


def can_be_judged(reads: Reads) -> Bools:
    """Of two raters who differ, the scores cannot say which is off."""
    return group_sizes(reads.levels.group) > 2


def scoring_flags(
    precision: Precision, structure: Structure | None, retest: tuple[Floats, Floats], judged: Bools
) -> list[Flag]:
    reads, (pooled, design) = precision.reads, precision.within_schools
    habits, comparable = Habits(pooled), judged & design.comparable
    names, reliability = reads.meetings.ratings.rater.labels, pooled.reliability()
    flags = [*effects.central_flags(habits, comparable), *effects.halo_flags(habits, comparable)]
    for flag in effects.erratic_flags(habits, comparable):
        r, papers, own = (float(v[names.get_loc(flag.rater)]) for v in (*retest, reliability))
        flags.append(consistent_with_self(flag, r, papers, pooled.usual(reliability), own))
    if structure is not None:
        flags += between_clusters(structure, reads.meetings.shared_responses, judged)
    confined = [c for f in ("criterion", "task") for c in confined_flags(reads, f, judged)]
    confined += drift_flags(reads, judged)
    flags = _without_side_effects([*flags, *(c.flag for c in confined)])
    explained = {c.flag.rater for c in confined if c.is_sound_elsewhere and c.flag in flags}
    explained |= _drawn_to_the_middle(habits, reads, flags)
    return flags + [f for f in effects.level_flags(reads, judged) if f.rater not in explained]


def _without_side_effects(flags: list[Flag]) -> list[Flag]:
    caused = {(flag.rater, kind) for flag in flags for kind in _SIDE_EFFECTS.get(flag.kind, ())}
    return list(
        {(f.rater, f.kind, f.scope): f for f in flags if (f.rater, f.kind) not in caused}.values()
    )


def _drawn_to_the_middle(habits: Habits, reads: Reads, flags: list[Flag]) -> set[str]:
    """Central and erratic raters whose level is only that of aiming at the scale's middle."""
    ratings = reads.meetings.ratings
    blurred = ratings.rater.labels.isin(
        [f.rater for f in flags if f.kind in ("central", "erratic")]
    )
    if not blurred.any():
        return set()
    middle = ratings.low + ratings.span / 2
    above_middle = reads.rater_mean(
        reads.others_mean(reads.mean(ratings.score - middle) / reads.unit)
    )
    remainder = reads.levels.level - (habits.slope - 1) * above_middle
    is_explained = remainder * np.sign(reads.levels.level) < effects.level_that_matters(reads)
    return set(ratings.rater.labels[blurred & is_explained])
