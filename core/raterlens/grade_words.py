"""Scores as the raters gave them: in words or letters, where the scale has those."""

import math

from raterlens.ratings import Scale


def as_given(score: float, scale: Scale) -> str:
    """The grade, such as "B", or "C to B" for a mean between two; a number if there are none."""
    if not scale.grades:
        return f"{score:g}"
    point = min(max(round((score - scale.low) / scale.step, 6), 0), len(scale.grades) - 1)
    return " to ".join(dict.fromkeys(scale.grades[end(point)] for end in (math.floor, math.ceil)))
