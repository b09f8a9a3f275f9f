"""Interactions: raters who are harsh or lenient on one criterion or task, and not the others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from raterlens.agreement.meetings import Meetings, group_sizes
from raterlens.numerics.arrays import Bools, Floats, Ints, compact, ratio, sum_by
from raterlens.reliability.reads import Reads
from raterlens.verdicts import messages
from raterlens.verdicts.flags import FEWEST_RESPONSES, Flag, bar
from raterlens.verdicts.gathering import Gathering

_TOLERATED, _MATTERS = 0.21, 0.345
"""In standard deviations of the scores: the edge of the sound, and a size that matters."""
_BEYOND_THE_REST = 0.87
"""The share of that size by which the rater must differ from their own level elsewhere."""
_UNUSUAL = 3.5
"""Times the middle rater's own unevenness. Real raters all have some; few have this much."""
_WORTH_A_FIT = 3.0
"""Standard errors in the quick screen that earn an element a fit of its own."""


@dataclass(frozen=True)
class Interaction:
    flag: Flag
    is_sound_elsewhere: bool


def interactions(gathered: Gathering) -> Iterator[Interaction]:
    """The interactions of raters with criteria, and then with tasks."""
    if (reads := gathered.by_criterion) is not None:
        for facet in ("criterion", "task"):
            yield from _with_facet(reads, facet, gathered.by_scorer(gathered.pool.has_colleagues))


def _with_facet(reads: Reads, facet: str, judged: Bools) -> Iterator[Interaction]:
    """A flag for each rater who is off on one element of the facet, and not the rest."""
    elements = getattr(reads.meetings.ratings, facet)
    if elements.size < 2:
        return
    suspects, tests = _screen(reads, elements.codes, elements.size)
    for element in suspects.tolist():
        here, elsewhere = (
            Reads.of(Meetings(reads.meetings.ratings.take(rows)))
            for rows in (elements.codes == element, elements.codes != element)
        )
        yield from _compare(here, elsewhere, facet, elements.labels[element], judged, tests)


def _screen(reads: Reads, element: Ints, elements: int) -> tuple[Ints, int]:
    """The elements on which some rater may stand out, and how many cases were looked at."""
    meetings = reads.meetings
    adjusted = reads.centred / reads.unit[reads.of_rating] - reads.levels.level[meetings.rater]
    gap = adjusted - meetings.partner_total(adjusted) / meetings.partners
    cases, case = compact(meetings.rater * elements + element)
    rater, element = np.divmod(cases, elements)
    count, total, squares = (sum_by(case, values, 0) for values in (None, gap, gap**2))
    mean = total / count
    scatter = np.sqrt(sum_by(element, squares, 0)[element] / sum_by(element, count, 0)[element])
    share_elsewhere = 1 - count / sum_by(rater, count, 0)[rater]
    looked_at = (count >= FEWEST_RESPONSES) & (share_elsewhere > 0)
    stands_out = (np.abs(mean) * np.sqrt(count) > _WORTH_A_FIT * scatter) & (
        np.abs(mean) > 0.3 * scatter * share_elsewhere
    )
    return np.unique(element[looked_at & stands_out]), int(looked_at.sum())


def _compare(
    here: Reads, elsewhere: Reads, facet: str, scope: str, judged: Bools, tests: int
) -> Iterator[Interaction]:
    level, se = here.levels.level, here.levels.se
    rest, rest_se = (
        v * _exchange(here, elsewhere) for v in (elsewhere.levels.level, elsewhere.levels.se)
    )
    matters, tolerated = _level_that_matters(here), _TOLERATED * here.score_sd
    beyond_rest = (level - rest) * np.sign(level)
    evidence = np.minimum(
        ratio(np.abs(level) - tolerated, se), ratio(beyond_rest, np.hypot(se, rest_se))
    )
    shared = here.meetings.shared_responses
    contrasts = np.abs(level - rest)[np.isfinite(level - rest) & (shared >= FEWEST_RESPONSES)]
    unusual = _UNUSUAL * np.median(contrasts) if len(contrasts) > 4 else 0
    is_large = (np.abs(level) >= matters) & (
        beyond_rest >= max(_BEYOND_THE_REST * matters, unusual)
    )
    is_judged = judged & (group_sizes(here.levels.group) > 2)
    for rater in np.flatnonzero(is_judged & is_large & (evidence >= bar(tests, shared))).tolist():
        name = here.meetings.ratings.rater.labels[rater]
        size = float(level[rater] * here.rater_unit[rater])
        message = messages.interaction(name, size, facet, scope, shared[rater])
        flag = Flag(
            name,
            f"{facet}_bias",
            size,
            "points",
            float(evidence[rater]),
            int(shared[rater]),
            message,
            scope=scope,
        )
        yield Interaction(flag, bool(rest[rater] * np.sign(size) < matters / 2))


def _level_that_matters(reads: Reads) -> float:
    """The least level to flag: also over a quarter step, or a tenth of a short scale."""
    ratings = reads.meetings.ratings
    least = np.nan_to_num([min(scale.step * 0.29, scale.span * 0.115) for scale in ratings.scales])
    on_usual_scale = least[ratings.scale] / reads.unit[reads.of_rating]
    return max(_MATTERS * reads.score_sd, float(on_usual_scale.mean()))


def _exchange(here: Reads, elsewhere: Reads) -> Floats:
    """Points here for a point elsewhere, where the scales differ."""
    return ratio(here.meetings.ratings.span.mean(), elsewhere.meetings.ratings.span.mean())
