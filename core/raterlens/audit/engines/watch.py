"""Whether an engine's level has moved against people's, however often one looks.

The evidence is its gap from one person on each response, in the order in which it scored them.
Each person has a usual gap of their own on each task, so that a change of staff does not look like
a new release. The Bayes factor for a step in the gaps, mixed over its time and size, is a
martingale while there is none. By Ville's inequality it ever passes k with probability at most 1/k.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from raterlens.audit.engines.paired import FEWEST_RESPONSES, Paired, paired_reads
from raterlens.audit.engines.stream import Stream, stream_of
from raterlens.findings import Findings, table
from raterlens.numerics.arrays import Ints
from raterlens.topics import Context, topic
from raterlens.wording import in_points, in_words

_SHIFTS = ("engine", "scope", "began", "shift", "points", "moved", "responses", "message")
_TREND = ("engine", "time", "responses", "smd", "smd_low", "smd_high")
_FACTOR = 40
"""Half of the one false alarm in twenty is kept in hand, as the gaps are not quite normal."""
_USUAL_STEP, _MATTERS = 0.25, 0.075
"""In SDs of people's scores. Half of 0.15 matters, so that an estimate of 0.15 may fall short."""
_EARLY = 300
"""The prior chance that a step comes after t responses is log(300) / log(300 + t)."""
_CLEAR = 2.5
"""Standard errors by which one side's own scores must move for the step to be called its own."""
_CONFINED = 1.8
"""A step in one of two parts or more is about twice what it makes of the whole, or more."""
_MOST_STEPS, _MOST_PERIODS, _PER_PERIOD = 5, 24, 150
_WHOSE = {
    "engine": "Its own scores moved and people's did not: ask whether it has a new release.",
    "people": "People's scores moved and its own did not: check the pool against the key.",
    "unclear": "The scores cannot yet say which side moved: ask whether it has a new release.",
}


@dataclass(frozen=True, eq=False)
class EngineWatch(Findings):
    engine_shifts: pd.DataFrame = table(*_SHIFTS)
    engine_trend: pd.DataFrame = table(*_TREND)


@topic(EngineWatch)
def engine_watch(context: Context) -> EngineWatch:
    """Each step in an engine's level against people's, and that level period by period."""
    engines = [paired for paired in paired_reads(context) if _can_be_watched(paired)]
    if not engines:
        return EngineWatch(is_exported=False)
    shifts, trends = [], []
    for paired in engines:
        whole, factor = stream_of(paired, np.arange(len(paired.engine))), _FACTOR * len(engines)
        shifts += _shifts(paired, whole, factor)
        trends.append(_trend(whole).assign(engine=paired.name))
    found = pd.DataFrame(shifts, columns=_SHIFTS).astype({"scope": "str"})
    return EngineWatch(found, pd.concat(trends, ignore_index=True)[list(_TREND)])


def _can_be_watched(paired: Paired) -> bool:
    time = paired.engine.time
    return time is not None and pd.Index(time).nunique() > 1 and np.isfinite(paired.human_sd)


def _shifts(paired: Paired, whole: Stream, factor: float) -> list[dict[str, Any]]:
    """The steps in all its scores, and those of one task or criterion that they do not explain.

    The whole has half of the chance of a false alarm, and the parts share the rest.
    """
    parts = list(_parts(paired))
    factor *= 2 if parts else 1
    overall = list(_described(paired.name, None, whole, factor))
    own = [
        row
        for scope, cells in parts
        for row in _described(paired.name, scope, stream_of(paired, cells), factor * len(parts))
    ]
    largest = max((abs(row["shift"]) for row in overall), default=0)
    return overall + [row for row in own if abs(row["shift"]) > _CONFINED * largest]


def _parts(paired: Paired) -> Iterator[tuple[str, Ints]]:
    for facet in (paired.engine.task, paired.engine.criterion):
        if (used := facet.compacted()).size > 1:
            yield from ((name, used.rows_of(code)) for code, name in enumerate(used.labels))


def _likeliest_step(stream: Stream, factor: float) -> int | None:
    """The first entry after a step, if the Bayes factor for one reaches `factor`.

    With a step drawn from N(0, v), in units of the gaps' variance, the factor for one time is
    exp(v S^2 / (2 (1 + v I))) / sqrt(1 + v I).
    """
    if len(stream) < 2 * FEWEST_RESPONSES:
        return None
    score, information, variance = stream.steps(stream.engine - stream.person)
    v = _USUAL_STEP**2 / variance
    fit = (v * score**2 / variance / (1 + v * information) - np.log1p(v * information)) / 2
    prior = -np.diff(np.log(_EARLY) / np.log(_EARLY + np.arange(len(stream) + 1)))
    # A release falls between two moments, and never within one batch.
    between = np.flatnonzero(stream.time[1:] != stream.time[:-1])
    weight = np.diff(np.cumsum(prior)[between], prepend=0)
    if not len(between) or logsumexp(fit[between], b=weight) < np.log(factor):
        return None
    first = int(between[np.argmax(fit[between])]) + 1
    return first if _beyond_the_cohort(stream, first) >= _MATTERS else None


def _beyond_the_cohort(stream: Stream, first: int) -> float:
    """The least size of the step that a stronger or weaker cohort does not explain.

    An engine that keeps to the middle follows a cohort only in part. Its slope on the true score
    lies between those of the two regressions, engine on person and person on engine.
    """
    (own, shared), (_, theirs) = np.cov(stream.engine, stream.person)
    slopes = [1, shared / theirs, own / shared] if shared > 0 else [1]
    engine, person = (stream.step(side, first)[0] for side in (stream.engine, stream.person))
    return min(np.sign(engine - person) * (engine - slope * person) for slope in slopes)


def _described(name: str, scope: str | None, stream: Stream, factor: float) -> Iterator[Any]:
    """A row for each step. Only once one is found are the stretches on either side searched."""
    edges, unsearched = [0, len(stream)], [(0, len(stream))]
    while unsearched and len(edges) < _MOST_STEPS + 2:
        start, end = unsearched.pop(0)
        if step := _likeliest_step(stream[start:end], factor):
            edges.append(start + step)
            unsearched += [(start, start + step), (start + step, end)]
    for (start, first), (_, end) in pairwise(pairwise(sorted(edges))):
        around, began = stream[start:end], pd.Timestamp(stream.time[first])
        shift = around.step(around.engine - around.person, first - start)[0]
        points, moved = shift * around.points_per_sd.mean(), _mover(around, first - start, shift)
        message = (
            f"From about {in_words(began)}, {name} scores {in_points(points)} "
            f"({abs(shift):.2f} SD) {'higher' if shift > 0 else 'lower'} against people than "
            f"before{f' on {scope}' if scope else ''}. {_WHOSE[moved]}"
        )
        values = (name, scope, began, shift, points, moved, end - first, message)
        yield dict(zip(_SHIFTS, values, strict=True))


def _mover(stream: Stream, first: int, shift: float) -> str:
    """Which side's own scores moved, if only one's clearly did. A new cohort moves both."""
    engine, person = (stream.step(own, first) for own in (stream.engine, -stream.person))
    for side, (own, se), (other, _) in (("engine", engine, person), ("people", person, engine)):
        if own * np.sign(shift) > _CLEAR * se and abs(other) < abs(own) / 2:
            return side
    return "unclear"


def _trend(stream: Stream) -> pd.DataFrame:
    """The mean gap in periods of equally many responses, with its 95% interval."""
    periods = np.clip(len(stream) // _PER_PERIOD, 1, _MOST_PERIODS)
    rows = pd.DataFrame({"time": stream.time, "gap": stream.engine - stream.person})
    grouped = rows.groupby(np.arange(len(stream)) * periods // len(stream))
    gap, reach = grouped["gap"].mean(), 1.96 * grouped["gap"].sem()
    figures = {"smd": gap, "smd_low": gap - reach, "smd_high": gap + reach}
    return pd.DataFrame({"time": grouped["time"].median(), "responses": grouped.size()} | figures)
