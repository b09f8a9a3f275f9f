"""Which columns hold a rater's judgements, and which merely hold numbers."""

import re
from collections.abc import Callable

import numpy as np

from raterlens.arrays import Floats, Ints
from raterlens.reading.headers import Role, meanings, words
from raterlens.reading.roles import Roles, circumstances, is_fixed_by
from raterlens.reading.scoring import Scoring
from raterlens.reading.table import Column

COMPUTED = "it is computed from other columns"
NOT_JUDGED = "its name is not that of a score"
_SUMMARY = re.compile(r"\b(total|subtotal|sum|mean|average|avg|percent|percentage|pct|weighted)\b")
_OVERALL = re.compile(r"\b(overall|holistic|global|final|composite|score|mark|rating|grade|band)\b")
_NOT_JUDGED = re.compile(
    r"\b(id|comments?|notes?|remarks?|feedback|age|count|wordcount|duration|seconds|secs?|minutes"
    r"|mins?|ms|elapsed|gender|sex|year|date|timestamp|index|unnamed|resolved|consensus|max"
    r"|maximum|flag|flagged|version|batch|row|number|no|nr)\b|^column \d+$|^(n |num )?words$"
    r"|\btime (spent|taken|on)\b|^(grade level|class|school|cohort|group|session|day|week|order"
    r"|attempt|confidence|form|weight)$"
)
_ENOUGH_ROWS = 20
"""With fewer, a column may match a total, or never differ between raters, by chance."""


def is_overall(column: Column) -> bool:
    return _OVERALL.search(_plain(column)) is not None


def sift_criteria(
    columns: list[Column], roles: Roles, stated: Scoring
) -> tuple[list[Column], dict[Column, str]]:
    """The columns that hold judgements, and why each other column of numbers does not."""
    numeric = [c for c in columns if stated.holds_scores(c)]
    rejected = {c: NOT_JUDGED for c in numeric if _is_named_otherwise(c)}
    kept = [c for c in numeric if c not in rejected]
    tests: tuple[Callable[[Column, list[Column]], str | None], ...] = (
        lambda column, _: COMPUTED if _SUMMARY.search(_plain(column)) else None,
        lambda column, _: _describes_other(column, roles),
        lambda column, rest: COMPUTED if _is_computed(column, rest) else None,
    )
    for test in tests:
        found = {c: why for c in kept if len(kept) > 1 and (why := test(c, kept))}
        # A test that every column fails, as when raters always agree, tells nothing apart.
        if len(found) < len(kept):
            rejected |= found
            kept = [c for c in kept if c not in found]
    return kept, rejected


def _plain(column: Column) -> str:
    return " ".join(words(column.name))


def _is_named_otherwise(column: Column) -> bool:
    identifies = meanings(column.name).keys() & {Role.RATER, Role.TIME, Role.TEAM, Role.TRUE_SCORE}
    # In a long name, such as a form's question, one word says little.
    short = len(words(column.name)) <= 4
    return bool(identifies or (short and _NOT_JUDGED.search(_plain(column))))


def _describes_other(column: Column, roles: Roles) -> str | None:
    """A number that is the same whoever rates, or whatever is rated, is no judgement."""
    rows, distinct = len(column.codes), np.count_nonzero(column.counts)
    numbers = column.numbers[column.codes]
    if rows >= 6 and (np.diff(numbers) == 1).all():
        return "it numbers the rows"
    groupings: dict[str, Ints] = {
        "it is the same for every rater of a response": circumstances(roles),
        "it is the same for all of a rater's ratings": roles[Role.RATER].identities,
    }
    for reason, groups in groupings.items():
        filled = ~np.isnan(numbers)
        repeats = np.count_nonzero(filled) - len(np.unique(groups[filled]))
        # Large numbers are far less likely to agree by chance than a rubric's few points.
        enough = _ENOUGH_ROWS if np.nanmax(numbers, initial=0) <= 10 else 3
        if distinct > 1 and repeats >= enough and is_fixed_by(column, groups):
            return reason
    return None


def _is_computed(column: Column, columns: list[Column]) -> bool:
    """Whether it is the sum or the mean of the other columns, or of those before it."""
    own = _sample(column)
    rows = np.isfinite(own)
    overall = is_overall(column)
    if rows.sum() < (3 if overall else _ENOUGH_ROWS):
        return False
    before = columns[: columns.index(column)]
    for parts in ([c for c in columns if c is not column], before):
        if len(parts) > 1:
            scores = np.column_stack([_sample(part)[rows] for part in parts])
            if _is_summary(own[rows], scores, rounded=overall and rows.sum() >= 5 * _ENOUGH_ROWS):
                return True
    return False


def _sample(column: Column) -> Floats:
    return column.numbers[column.codes[:: 1 + len(column.codes) // 5000]]


def _is_summary(own: Floats, parts: Floats, rounded: bool) -> bool:
    if (parts == own[:, None]).all(axis=0).any():
        return False
    total = np.nansum(parts, axis=1)
    mean = total / np.isfinite(parts).sum(axis=1).clip(1)
    matches = [np.isclose(own, total), np.abs(own - mean) < 0.051]
    if rounded:
        # A holistic score often equals the rounded mean, but only a formula always does.
        return any(m.mean() > 0.98 for m in matches) or any(
            np.isclose(own, np.floor(mean / step + 0.5) * step).all() for step in (1, 0.5)
        )
    return any(match.mean() > 0.98 for match in matches)
