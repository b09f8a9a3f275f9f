"""Tables of ratings for the tests of the statistics, and a Rasch simulator with known truth."""

from itertools import combinations, product

import numpy as np
import pandas as pd

import raterlens

CELL = ("response", "task", "criterion")


def analyze(frame, scale=None, **options):
    return raterlens.analyze(raterlens.read(frame, scale=scale), **options)


def names(count, prefix="R"):
    return [f"{prefix}{number:04}" for number in range(count)]


def by_rater(**scores):
    """A list of scores for each rater, response by response; None where there is none."""
    rows = [
        (f"E{response:04}", rater, score)
        for rater, given in scores.items()
        for response, score in enumerate(given)
        if score is not None
    ]
    return pd.DataFrame(rows, columns=["response", "rater", "score"])


def from_matrix(scores):
    """From responses by raters."""
    return by_rater(**dict(zip(names(scores.shape[1]), scores.T, strict=True))).dropna()


def apart(frame, prefix):
    """The same ratings, by other raters of other responses."""
    return frame.assign(rater=prefix + frame["rater"], response=prefix + frame["response"])


def rating_pairs(frame, cell=CELL):
    """Every two ratings by different raters in identical circumstances, one by one."""
    cells = {}
    for row in frame.sort_values("rater").itertuples():
        cells.setdefault(tuple(getattr(row, key, "") for key in cell), []).append(row)
    return [
        (a, b) for rows in cells.values() for a, b in combinations(rows, 2) if a.rater != b.rater
    ]


def chances(logit, thresholds):
    """Ratings by categories, from a row of Rasch-Andrich thresholds for each rating."""
    steps = np.asarray(logit)[:, None] - thresholds
    log_odds = np.pad(steps.cumsum(1), ((0, 0), (1, 0)))
    odds = np.exp(log_odds - log_odds.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def rasch_frame(
    severity,
    responses=300,
    reads=2,
    *,
    tasks=(0,),
    criteria=(0,),
    thresholds=(-2, 0, 2),
    nested=False,
    linking=0,
    seed=0,
):
    """Scores from 1 up, drawn from the model.

    `tasks` and `criteria` are difficulties. `thresholds` may be a function of a rating's rater,
    task and criterion numbers. With `nested`, each response answers one task.
    """
    rng, raters = np.random.default_rng(seed), len(severity)
    readers = [
        range(raters) if response < linking else rng.choice(raters, reads, replace=False)
        for response in range(responses)
    ]
    rows = [
        (response, *rest)
        for response in range(responses)
        for rest in product(
            readers[response],
            [response % len(tasks)] if nested else range(len(tasks)),
            range(len(criteria)),
        )
    ]
    response, rater, task, criterion = np.array(rows).T
    logit = rng.normal(0, 1.5, responses)[response] - np.take(severity, rater)
    logit -= np.take(tasks, task) + np.take(criteria, criterion)
    if callable(thresholds):
        thresholds = [thresholds(*row[1:]) for row in rows]
    below = chances(logit, np.array(thresholds)).cumsum(1)[:, :-1]
    return pd.DataFrame(
        {
            "response": np.take(names(responses, "E"), response),
            "rater": np.take(names(raters), rater),
            "task": np.take(names(len(tasks), "T"), task),
            "criterion": np.take(names(len(criteria), "C"), criterion),
            "score": 1 + (rng.random(len(rows))[:, None] > below).sum(1),
        }
    )
