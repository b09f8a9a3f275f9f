"""An analysis as lines of plain text, in the dashboard's words."""

from collections.abc import Iterator

import pandas as pd

from raterlens.analysis import Analysis
from raterlens_dashboard import candidates, intake, sentences, tables
from raterlens_dashboard.glossary import flag_name, term
from raterlens_dashboard.terminal import aligned

_MOST_RATERS = 40
_MOST_RESPONSES = 20
_OPENING = (sentences.pool, sentences.agreement, sentences.unlinked, sentences.thin_jmle)
_COLUMNS = (
    *("rank", "rank_low", "rank_high", "status"),
    *("typical_error", "level", "exact", "reliability", "responses"),
)


def summary_lines(result: Analysis, pass_mark: float | None = None) -> Iterator[str]:
    yield f"{sentences.extent(result.ratings)}."
    yield from filter(None, (sentence(result) for sentence in _OPENING))
    if len(flags := result.flags):
        named = flags["kind"].map(flag_name) + ": " + flags["message"]
        yield from _section("Who needs attention", list(named))
        yield f"  {sentences.FLAG_CAUTION}"
    yield from _section("Raters", _leaderboard(result))
    if pass_mark is not None:
        yield from _section("Results that depend on the raters", _in_doubt(result, pass_mark))
    if len(result.conditions):
        yield from _section("Agreement on condition codes", _lines(result.conditions))
    if len(result.ratings.set_aside):
        yield from _section("Set aside", _lines(intake.set_aside_by_reason(result.ratings)))
    yield from _section("Notes", list(result.notes))


def _leaderboard(result: Analysis) -> list[str]:
    table = tables.ranked(result)
    blank = [key for key in _COLUMNS if table[key].isna().all()]
    known = [key for key in _COLUMNS if key not in blank]
    header, *rows = _lines(table[known])
    return [header, *_shortened(rows), *sentences.blanks(result, blank)]


def _in_doubt(result: Analysis, mark: float) -> list[str]:
    doubtful = result.at_pass_mark(mark)
    lines = [candidates.at_the_mark(result, doubtful, mark)]
    if len(doubtful):
        lines += _lines(candidates.results_in_words(doubtful.head(_MOST_RESPONSES)))
    if (rest := len(doubtful) - _MOST_RESPONSES) > 0:
        lines.append(f"... {rest:,} more, which --out DIR writes to pass_mark.csv")
    return lines


def _lines(table: pd.DataFrame) -> list[str]:
    cells = table.reset_index()
    return aligned(
        [[term(key).label, *map(term(key).write, cells[key])] for key in cells.columns],
        to_left=[term(key).style == "text" for key in cells.columns],
    )


def _shortened(lines: list[str]) -> list[str]:
    """Both ends, since the last of a ranking matter as much as the first."""
    if len(lines) <= _MOST_RATERS:
        return lines
    half = _MOST_RATERS // 2
    gap = f"... {len(lines) - 2 * half:,} more, which --out DIR writes to raters.csv ..."
    return [*lines[:half], gap, *lines[-half:]]


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
