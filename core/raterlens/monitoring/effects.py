"""Flags for raters who are severe, lenient, central or erratic, or who show halo.

Each has two bounds. The evidence must put the rater beyond the first, the edge of what sound
raters show; the estimate must reach the second, a size that matters.
"""

from collections.abc import Iterator

import numpy as np

from raterlens.arrays import Bools, Floats, ratio
from raterlens.monitoring.evidence import Flag, bar, in_points
from raterlens.monitoring.habits import Habits
from raterlens.reliability.reads import Reads

LEVEL_TOLERATED, _LEVEL_MATTERS = 0.18, 0.3
"""In standard deviations of the scores."""
_SHOWS_DIRECTLY = 0.7
"""Below this share of the level, the raw scores would seem to contradict a bare figure."""
_SPREAD_TOLERATED, _SPREAD_MATTERS = 0.87, 0.75
_NOISE_TOLERATED, _NOISE_MATTERS, _NOISE_MATTERS_IN_SDS = 1.25, 1.45, 0.12
_NOISE_ALWAYS_MATTERS = 1.75
_SKEWED = 0.25
"""A variance's estimate has long tails: those of a mean of this share of the responses."""
_OUTLIER = 4.5
"""Median absolute deviations: three standard deviations, were the pool normal."""
_MISSES_QUALITY = 0.72
"""Points moved for each true point."""
_VARIETY_TOLERATED, _VARIETY_MATTERS = 0.7, 0.5
_STILL_FOLLOWS_QUALITY = 0.8
"""A precise rater also spreads less, but follows real differences as far as anybody."""


def level_that_matters(reads: Reads) -> float:
    """Also a quarter of a step, or a tenth of the range on a very short scale."""
    ratings = reads.meetings.ratings
    least = np.nan_to_num([min(scale.step / 4, scale.span / 10) for scale in ratings.scales])
    on_usual_scale = least[ratings.scale] / reads.unit[reads.of_rating]
    return max(_LEVEL_MATTERS * reads.score_sd, float(on_usual_scale.mean()))


def level_flags(reads: Reads, judged: Bools) -> Iterator[Flag]:
    level, matters = reads.levels.level, level_that_matters(reads)
    evidence = ratio(np.abs(level) - LEVEL_TOLERATED * reads.score_sd, reads.levels.se)
    # The rater's own papers must show it, not only a chain of other people's.
    direct = reads.rater_mean(reads.common - reads.others_mean(reads.common))
    is_large = (np.abs(level) >= matters) & (direct * np.sign(level) >= matters / 2)
    for rater, name, shared in _proven(reads, judged & is_large, evidence):
        size, seen = (float(v[rater] * reads.rater_unit[rater]) for v in (level, direct))
        side = "lower" if size < 0 else "higher"
        gap = f"than colleagues on the same responses ({shared:,} shared)"
        if seen / size < _SHOWS_DIRECTLY:
            gap = (
                f"than the usual rater, and {in_points(seen)} {side} than their own partners, who "
                f"lean the same way ({shared:,} shared responses)"
            )
        yield Flag(
            name,
            "severe" if size < 0 else "lenient",
            size,
            "points",
            float(evidence[rater]),
            shared,
            f"{name} scores {in_points(size)} {side} {gap}; go through the anchor papers together.",
        )


def central_flags(habits: Habits, judged: Bools) -> Iterator[Flag]:
    spread, evidence = habits.spread.value, habits.spread.beyond(_SPREAD_TOLERATED)
    is_large = (spread <= _SPREAD_MATTERS) & (habits.slope <= _STILL_FOLLOWS_QUALITY)
    for rater, name, shared in _proven(habits.reads, judged & is_large, evidence):
        yield Flag(
            name,
            "central",
            float(spread[rater]),
            "share of colleagues' spread",
            float(evidence[rater]),
            shared,
            f"{name} keeps to a narrow band: their scores spread {spread[rater]:.0%} as widely as "
            f"colleagues' on the same responses ({shared:,} shared); go through the strongest "
            "and the weakest anchor papers together.",
        )


def erratic_flags(habits: Habits, judged: Bools) -> Iterator[Flag]:
    reads, evidence = habits.reads, habits.noise.beyond(_NOISE_TOLERATED)
    own, usual = np.sqrt(habits.error[0]), np.sqrt(habits.error[2])
    noise = habits.noise.value
    # Where sound raters differ much in precision, the least precise of them is not erratic.
    variety = habits.usual(np.abs(np.log(noise.clip(0.1))))
    stands_out = noise >= np.exp(_OUTLIER * variety).clip(max=_NOISE_ALWAYS_MATTERS)
    misses_quality = habits.slope <= _MISSES_QUALITY
    is_large = (noise >= _NOISE_MATTERS) & (stands_out | misses_quality)
    is_large &= own - usual >= _NOISE_MATTERS_IN_SDS * reads.score_sd
    for rater, name, shared in _proven(reads, judged & is_large, evidence, _SKEWED):
        size, norm = (float(v[rater] * reads.rater_unit[rater]) for v in (own, usual))
        yield Flag(
            name,
            "erratic",
            size,
            "points",
            float(evidence[rater]),
            shared,
            f"{name} strays from colleagues in both directions, typically by {in_points(size)} "
            f"where others stray by {in_points(norm)} ({shared:,} shared responses); ask them to "
            "talk through a few of the largest gaps, as they may be weighing something else.",
        )


def halo_flags(habits: Habits, judged: Bools) -> Iterator[Flag]:
    reads = habits.reads
    if reads.scores.max() < 2 or reads.meetings.ratings.criterion.size < 2:
        return
    variety, evidence = habits.variety.value, habits.variety.beyond(_VARIETY_TOLERATED)
    is_large = (variety <= _VARIETY_MATTERS) & judged
    if not is_large.any():
        return
    score = reads.meetings.ratings.share_of_range
    is_flat = (reads.mean(score**2) - reads.mean(score) ** 2 < 1e-12) * 1.0
    own, others = reads.rater_mean(is_flat), reads.rater_mean(reads.others_mean(is_flat))
    is_large &= habits.insight <= _STILL_FOLLOWS_QUALITY
    for rater, name, shared in _proven(reads, is_large, evidence):
        sign = (
            f"gives every criterion the same score on {own[rater]:.0%} of responses, where "
            f"colleagues do on {others[rater]:.0%} of the same ones"
            if own[rater] > others[rater] + 0.1
            else f"tells the criteria apart only {variety[rater] ** 0.5:.0%} as much as colleagues "
            "do on the same responses"
        )
        yield Flag(
            name,
            "halo",
            float(variety[rater] ** 0.5),
            "share of colleagues' differences between criteria",
            float(evidence[rater]),
            shared,
            f"{name} {sign} ({shared:,} shared); practise scoring one criterion at a time.",
        )


def _proven(
    reads: Reads, is_large: Bools, evidence: Floats, df_share: float = 1
) -> Iterator[tuple[int, str, int]]:
    """Code, name and shared responses of each rater whose evidence clears the bar."""
    shared, names = reads.meetings.shared_responses, reads.meetings.ratings.rater.labels
    needed = bar(int(np.count_nonzero(shared)), shared, df_share)
    for rater in np.flatnonzero(is_large & (evidence >= needed)).tolist():
        yield rater, names[rater], int(shared[rater])
