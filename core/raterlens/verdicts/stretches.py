"""Cutting a suspect's history into stretches, each sound or with one kind of fault."""

from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from raterlens.numerics.arrays import Floats, Ints, sum_by
from raterlens.verdicts.habits import HABITS, SOUND

_COST_OF_A_CHANGE = 5.0
"""Log odds against a change at any one place. It keeps a rater flagged until clearly back."""
_FLOOR = np.float32(40)
"""In logs. A habit this far behind has lost to a new stretch, and two such multiply in range."""


@dataclass(frozen=True)
class Stretch:
    start: int
    stop: int
    kind: int
    log_factor: float
    """For a fault in this stretch, against none."""
    habit: int
    """The likeliest of its kind."""


def divide(log_likelihood: Floats, prior: Floats) -> list[Stretch]:
    """The likeliest stretches of one rater's blocks, by optimal partitioning (Jackson 2005)."""
    running = np.pad(log_likelihood.cumsum(0, dtype=float), ((1, 0), (0, 0)))
    previous = _likeliest_starts(log_likelihood, prior)
    edges = [len(running) - 1]
    while edges[0]:
        edges.insert(0, int(previous[edges[0]]))
    parts = [_named(running, prior, *ends) for ends in pairwise(edges)]
    joined = []
    for kind, alike in groupby(parts, lambda part: part.kind):
        same = list(alike)
        surest = max(same, key=lambda part: part.log_factor)
        evidence = sum(part.log_factor for part in same)
        joined.append(Stretch(same[0].start, same[-1].stop, kind, evidence, surest.habit))
    return joined


def _likeliest_starts(log_likelihood: Floats, prior: Floats) -> Ints:
    """For each edge between blocks, where the last stretch of the likeliest way to it begins."""
    likelihood = np.exp((log_likelihood - log_likelihood.max(1, keepdims=True)).clip(-_FLOOR))
    previous, ways = np.zeros(len(likelihood) + 1, dtype=np.intp), np.zeros(len(likelihood) + 1)
    # For each start, the habits' likelihood since then, scaled to a marginal likelihood of 1.
    since = np.ones_like(likelihood)
    for stop, block in enumerate(likelihood, 1):
        begun = since[:stop]
        begun *= block
        marginal = begun @ prior
        begun /= marginal[:, None]
        begun.clip(np.exp(-_FLOOR), np.exp(_FLOOR), out=begun)
        ways[:stop] += np.log(marginal)
        previous[stop] = ways[:stop].argmax()
        ways[stop] = ways[previous[stop]] - _COST_OF_A_CHANGE
    return previous


def _named(running: Floats, prior: Floats, start: int, stop: int) -> Stretch:
    joint = running[stop] - running[start] + np.log(prior.clip(1e-30))
    sound, faulty = (np.logaddexp.reduce(part) for part in np.split(joint, [HABITS.sound]))
    by_kind = sum_by(HABITS.kind, np.exp(joint - joint.max()), 0)
    kind = SOUND if sound >= faulty else 1 + int(by_kind[1:].argmax())
    habit = int(np.where(HABITS.kind == kind, joint, -np.inf).argmax())
    return Stretch(start, stop, kind, float(faulty - sound), habit)


def turning_point(preference: Floats, time: Ints) -> int:
    """The first read after a change, given each read's log odds for the earlier habit."""
    can_part = np.flatnonzero(np.diff(time) > 0)
    return int(can_part[preference.cumsum()[can_part].argmax()]) + 1
