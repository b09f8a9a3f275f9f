"""Every table as a formatted Excel workbook, in which text is never a formula or a link."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import xlsxwriter
from pandas.api.types import is_float_dtype, is_integer_dtype

from raterlens.settings_file import dump_settings
from raterlens_dashboard import sentences
from raterlens_dashboard.glossary import Style, Term, term
from raterlens_dashboard.reports import trust
from raterlens_dashboard.reports.sheets import Sheet, sheets
from raterlens_dashboard.reports.subject import Subject

MOST_ROWS = 1_048_575
"""Excel's limit, less the heading. A longer table goes on in further sheets."""
_LONGEST_TEXT = 32_767
_CUT = " [cut: a cell holds no more]"
_WIDEST = 70
_NUMBER_FORMATS: dict[Style, str] = {
    "text": "General",
    "count": "#,##0",
    "share": "0.0%",
    "decimal": "0.00",
    "signed": "+0.00;-0.00;0.00",
    "tenths": "#,##0.0",
    "p": "0.000",
    "score": "General",
}
_HEADING = {"bold": True, "font_color": "white", "bg_color": "#17324D", "text_wrap": True}


def workbook(subject: Subject) -> bytes:
    content, tables = BytesIO(), sheets(subject.result)
    parts = [part for sheet in tables for part in _within_limit(sheet)]
    with xlsxwriter.Workbook(content, {"constant_memory": True}) as book:
        styles = [term(key).style for key in subject.result.summary]
        for sheet in (_about(subject, parts), *parts, _explanations(tables)):
            _Writer(book, sheet).write(styles if sheet.title == "Summary" else None)
    return content.getvalue()


def _within_limit(sheet: Sheet) -> Iterator[Sheet]:
    rows = len(sheet.cells)
    if rows <= MOST_ROWS:
        yield sheet if rows else replace(sheet, holds=f"{sheet.holds} There are none.")
        return
    for number, start in enumerate(range(0, rows, MOST_ROWS), 1):
        cells = sheet.cells.iloc[start : start + MOST_ROWS]
        holds = f"{sheet.holds} Rows {start + 1:,} to {start + len(cells):,} of {rows:,}."
        yield replace(sheet, title=f"{sheet.title} ({number})", holds=holds, cells=cells)


def _about(subject: Subject, parts: list[Sheet]) -> Sheet:
    result, answer = subject.result, trust.answer(subject.result)
    rows = [
        ("Can we trust the scores?", " ".join([answer.headline, answer.grounds, *answer.cautions])),
        ("Raters", f"{sentences.pool(result)} {sentences.FLAG_CAUTION}"),
        ("Ratings", sentences.extent(result.ratings)),
        *subject.particulars().items(),
        ("Settings", dump_settings(result.settings).strip()),
        ("Blank cells", "The figure cannot be estimated. The Notes sheet says why."),
        *((f"Sheet: {part.title}", part.holds) for part in parts),
        ("Sheet: Columns", "What every column means."),
    ]
    return _of_text("About", ("RaterLens", "Scoring quality"), rows)


def _explanations(tables: list[Sheet]) -> Sheet:
    """A run of columns with one meaning, as in a matrix of raters, is explained once."""
    rows = []
    for sheet in tables:
        for meaning, run in groupby(sheet.terms, lambda entry: entry.meaning):
            first, *rest = (entry.label for entry in run)
            rows.append((sheet.title, f"{first} to {rest[-1]}" if rest else first, meaning))
    return _of_text("Columns", ("Sheet", "Column", "Meaning"), rows)


def _of_text(title: str, headings: tuple[str, ...], rows: list[Any]) -> Sheet:
    return Sheet(title, "", pd.DataFrame(rows), [Term(label, style="text") for label in headings])


class _Writer:
    """Each cell is written by its type, since `write` would guess at formulas and links."""

    def __init__(self, book: Any, sheet: Sheet) -> None:
        self._book, self._sheet = book, sheet
        self._page = book.add_worksheet(sheet.title)
        self._columns = [column for _, column in sheet.cells.items()]
        self._date = book.add_format({"num_format": "yyyy-mm-dd hh:mm", "valign": "top"})

    def write(self, row_styles: list[Style] | None) -> None:
        formats = self._head()
        writers = [self._writer_of(column) for column in self._columns]
        values = (column.astype(object).where(column.notna(), None) for column in self._columns)
        for row, cells in enumerate(zip(*values, strict=True), 1):
            if row_styles:
                formats[1] = self._format(row_styles[row - 1])
            for place, cell in enumerate(cells):
                if cell is not None:
                    writers[place](row, place, cell, formats[place])

    def _head(self) -> list[Any]:
        formats, heading = [], self._book.add_format(_HEADING | {"valign": "top"})
        for place, (entry, column) in enumerate(zip(self._sheet.terms, self._columns, strict=True)):
            width = _width(entry, column)
            formats.append(self._format(entry.style, wraps=width == _WIDEST))
            self._page.set_column(place, place, width)
            self._text(0, place, entry.label, heading)
        self._page.freeze_panes(1, 1)
        self._page.repeat_rows(0)
        if self._sheet.title != "About":
            self._page.autofilter(0, 0, len(self._sheet.cells), len(formats) - 1)
        return formats

    def _format(self, style: Style, wraps: bool = False) -> Any:
        look = {"num_format": _NUMBER_FORMATS[style], "text_wrap": wraps, "valign": "top"}
        return self._book.add_format(look)

    def _writer_of(self, column: pd.Series) -> Callable[..., object]:
        is_number = is_float_dtype(column) or is_integer_dtype(column)
        return self._page.write_number if is_number and not np.isinf(column).any() else self._any

    def _any(self, row: int, place: int, cell: Any, look: Any) -> None:
        if isinstance(cell, bool | np.bool_):
            self._text(row, place, "Yes" if cell else "No", look)
        elif isinstance(cell, datetime):
            self._page.write_datetime(row, place, cell.replace(tzinfo=None), self._date)
        elif isinstance(cell, int | float | np.number) and math.isfinite(cell):
            self._page.write_number(row, place, cell, look)
        elif text := str(cell):
            self._text(row, place, text, look)

    def _text(self, row: int, place: int, text: str, look: Any) -> None:
        if len(text) > _LONGEST_TEXT:
            text = text[: _LONGEST_TEXT - len(_CUT)] + _CUT
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter copies such a string into the file as XML; in pieces it is escaped.
            self._page.write_rich_string(row, place, text[0], text[1], text[2:], look)
        else:
            self._page.write_string(row, place, text, look)


def _width(entry: Term, column: pd.Series) -> int:
    """In characters, with room for the filter's button."""
    is_number = is_float_dtype(column) or is_integer_dtype(column)
    longest = 8 if is_number else column.dropna().astype("str").str.len().max()
    return int(min(max(len(entry.label) + 4, np.nan_to_num(longest) + 2), _WIDEST))
