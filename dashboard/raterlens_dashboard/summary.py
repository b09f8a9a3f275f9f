"""An analysis as lines of plain text, in the dashboard's words."""

from collections.abc import Iterator

from raterlens.analysis import Analysis
from raterlens_dashboard import sentences, tables
from raterlens_dashboard.glossary import flag_name, term
from raterlens_dashboard.terminal import aligned

_MOST_RATERS = 40
_OPENING = (sentences.pool, sentences.agreement, sentences.unlinked, sentences.thin_jmle)
_COLUMNS = ("rank", "status", "typical_error", "level", "exact", "reliability", "responses")


def summary_lines(result: Analysis) -> Iterator[str]:
    yield f"{sentences.extent(result.ratings)}."
    yield from filter(None, (sentence(result) for sentence in _OPENING))
    if len(flags := result.flags):
        named = flags["kind"].map(flag_name) + ": " + flags["message"]
        yield from _section("Who needs attention", list(named))
        yield f"  {sentences.FLAG_CAUTION}"
    yield from _section("Raters", _leaderboard(result))
    yield from _section("Notes", list(result.notes))


def _leaderboard(result: Analysis) -> list[str]:
    table = tables.ranked(result)
    blank = [key for key in _COLUMNS if table[key].isna().all()]
    known = [key for key in _COLUMNS if key not in blank]
    cells = table[known].reset_index()
    header, *rows = aligned(
        [[term(key).label, *map(term(key).write, cells[key])] for key in cells.columns],
        to_left=[term(key).style == "text" for key in cells.columns],
    )
    return [header, *_shortened(rows), *sentences.blanks(result, blank)]


def _shortened(lines: list[str]) -> list[str]:
    """Both ends, since the last of a ranking matter as much as the first."""
    if len(lines) <= _MOST_RATERS:
        return lines
    half = _MOST_RATERS // 2
    gap = f"... {len(lines) - 2 * half:,} more, which --out DIR writes to raters.csv ..."
    return [*lines[:half], gap, *lines[-half:]]


def _section(title: str, lines: list[str]) -> list[str]:
    return ["", title, *(f"  {line}" for line in lines)] if lines else []
