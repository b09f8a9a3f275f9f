"""A source's first rows to one name for each column, where a header may take several rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, zip_longest
from typing import Any

from raterlens.reading.headers import HEADER_ROWS, find_header, meanings
from raterlens.reading.table import Table, cell_text
from raterlens.reading.wording import listed

TOP_ROWS = HEADER_ROWS + 3
"""The most rows that `find_heading` looks at."""
_QUESTION_ID = re.compile(r"(\d+_)?Q(ID)?\d+([._#]\w+)*")
# Some hold numbers that would pass for scores.
_QUALTRICS_RECORDS = {
    *("IPAddress", "Progress", "Finished", "LocationLatitude", "LocationLongitude"),
    *("DistributionChannel", "UserLanguage", "Q_RecaptchaScore"),
}


@dataclass(frozen=True)
class Heading:
    names: Sequence[Any]
    rows: int
    """How many rows come before the data."""
    left_out: tuple[str, ...] = ()

    def applied(self, table: Table) -> Table:
        if not self.left_out:
            return table
        note = f"Qualtrics' own columns are not read: {listed(self.left_out)}."
        kept = tuple(column for column in table.columns if column.name not in self.left_out)
        return replace(table, columns=kept, notes=(*table.notes, note))


def find_heading(rows: Sequence[Sequence[Any]]) -> Heading:
    header = find_header(rows)
    top = [[cell_text(cell) for cell in row] for row in rows[: min(header + 4, TOP_ROWS)]]
    return _qualtrics(top) or _two_tiers(top, header) or Heading(rows[header], header + 1)


def _qualtrics(top: list[list[str]]) -> Heading | None:
    """Identifiers, the questions, and in a CSV file a row of {"ImportId": ...}."""
    filled = [i for i, row in enumerate(top) if any(row)]
    for ids, texts, imports in zip_longest(filled[:-1], filled[1:], filled[2:]):
        tagged = imports is not None and any(c.startswith('{"ImportId"') for c in top[imports])
        pairs = list(zip_longest(top[ids], top[texts], fillvalue=""))
        if tagged or {("StartDate", "Start Date"), ("ResponseId", "Response ID")} & set(pairs):
            own = tuple(tag for tag in top[ids] if tag in _QUALTRICS_RECORDS)
            return Heading(_question_names(pairs), (imports if tagged else texts) + 1, own)
    return None


def _question_names(pairs: list[tuple[str, str]]) -> list[str]:
    """Q3 says nothing, so its question stands for it; in a matrix, the row after the stem."""
    names = [text if text and _QUESTION_ID.fullmatch(tag) else tag for tag, text in pairs]
    ends = [
        name.rpartition(" - ")[2] if re.fullmatch(r"Q\d+_\d+", tag) else name
        for name, (tag, _) in zip(names, pairs, strict=True)
    ]
    return ends if len(set(ends)) == len(set(names)) else names


def _carried(last: str, upper: str) -> str:
    return upper or last


def _two_tiers(top: list[list[str]], header: int) -> Heading | None:
    """Such as each rater's name above the same criteria."""
    for first in (header - 1, header, header - 2):
        if not 0 <= first < len(top) - 1:
            continue
        pairs = list(zip_longest(top[first], top[first + 1], fillvalue=""))
        # A pivot table names its rows on a third line, in place of what stands above them.
        third = top[first + 2] if first + 2 < len(top) else []
        pivoted = bool(third and meanings(third[0]) and not any(third[1:]))
        if pivoted:
            pairs[:1] = [("", third[0])]
        elif first == header and pairs and all(pairs[0]) and len(set(pairs[0])) > 1:
            continue
        if names := _spanned(pairs, least=1 if pivoted else 2):
            return Heading(names, first + 2 + pivoted)
    return None


def _spanned(pairs: list[tuple[str, str]], least: int) -> list[str] | None:
    """Each name above must span `least` below, or the lower row may be one of grades in words."""
    times = Counter(lower for _, lower in pairs if any(map(str.isalpha, lower)))
    spans = accumulate([upper for upper, _ in pairs], _carried)
    tiers = [(span, upper, lower) for span, (upper, lower) in zip(spans, pairs, strict=True)]
    widths = Counter(span for span, _, lower in tiers if times[lower] > 1)
    names = [f"{span} {low}" if times[low] > 1 else low or up for span, up, low in tiers]
    named = [name for name in names if name]
    distinct = len(set(named)) == len(named)
    return names if distinct and min(widths.values(), default=0) >= least else None
