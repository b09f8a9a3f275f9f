"""Ratings for the dashboard's tests: one sound pool and the awkward kinds."""

import numpy as np
import pandas as pd

PAGES = {
    "overview": "Overview",
    "leaderboard": "Leaderboard",
    "rater": "One rater",
    "candidates": "Candidates",
    "linking": "Linking",
    "machines": "Rating machines",
    "reliability": "Reliability",
    "clusters": "Clusters",
    "rasch": "Rasch",
    "data": "Data",
}
AWKWARD_NAMES = [
    "![x](/fetched.png)",
    "<img src=/fetched.png>",
    "**bold** :red[x] $a$",
    "=1+1&b",
    "007",
    "7",
]


def crossed(raters=("A", "B", "C", "D"), responses=60, criteria=("Ideas", "Style"), rounded=True):
    """Every rater scores everything from 1 to 6, and the first is over a point too harsh."""
    rng = np.random.default_rng(1)
    cells = pd.MultiIndex.from_product(
        [[f"e{i}" for i in range(responses)], raters, criteria],
        names=["response", "rater", "criterion"],
    )
    score = rng.normal(3.7, 1.1, responses).repeat(len(raters) * len(criteria))
    score += rng.normal(0, 0.5, len(cells)) - 1.2 * (cells.get_level_values("rater") == raters[0])
    return cells.to_frame(index=False).assign(
        score=score.round().clip(1, 6).astype(int) if rounded else score
    )


def in_words(frame):
    """Grades whose order nobody could guess."""
    return frame.assign(score=np.repeat(["tin", "zinc", "lead"], 2)[frame["score"] - 1])


def two_islands():
    other = crossed(("X", "Y", "Z"))
    return pd.concat([crossed(), other.assign(response="other " + other["response"])])


def no_shared_responses():
    frame = crossed()
    return frame.assign(response=frame["response"] + frame["rater"])


THIN = {
    "one rater": lambda: crossed(("A",)),
    "two raters": lambda: crossed(("A", "B")),
    "three raters": lambda: crossed(("A", "B", "C")),
    "two responses": lambda: crossed(responses=2),
    "no shared responses": no_shared_responses,
    "all scores equal": lambda: crossed().assign(score=3),
    "continuous scores": lambda: crossed(rounded=False),
    "two islands": two_islands,
    "awkward names": lambda: crossed(AWKWARD_NAMES, criteria=AWKWARD_NAMES[:2]),
}
