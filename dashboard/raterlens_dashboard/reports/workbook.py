"""Every table as a formatted Excel workbook, in which text is never a formula or a link."""

from collections.abc import Iterator
from dataclasses import replace
from io import BytesIO
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype, is_datetime64_any_dtype, is_numeric_dtype
from rustpy_xlsxwriter import Format, write_worksheets

from raterlens.settings_file import dump_settings
from raterlens_dashboard import sentences
from raterlens_dashboard.glossary import Style, Term, term
from raterlens_dashboard.reports import trust
from raterlens_dashboard.reports.sheets import SUMMARY, Sheet, sheets
from raterlens_dashboard.reports.subject import Subject

MOST_ROWS = 1_048_575
"""Excel's limit, less the heading. A longer table goes on in further sheets."""
_LONGEST_TEXT = 32_767
_CUT = " [cut: a cell holds no more]"
_WIDEST, _TALLEST = 70, 409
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
_TIME_FORMAT = "yyyy-mm-dd hh:mm"
_YES_OR_NO = {True: "Yes", False: "No"}


def workbook(subject: Subject) -> bytes:
    content, tables = BytesIO(), sheets(subject.result)
    parts = [part for sheet in tables for part in _within_limit(sheet)]
    book = [_about(subject, parts), *parts, _explanations(tables)]
    widths = {sheet.title: _widths(sheet) for sheet in book}
    heading = _look("General", wraps=True).set_bold().set_font_color("white")
    figures = enumerate((term(key).style for key in subject.result.summary), 1)
    write_worksheets(
        [(sheet.title, _cells(sheet)) for sheet in book],
        content,
        column_widths=dict(widths),
        column_formats={s.title: _looks(s, widths[s.title]) for s in book if s.title != SUMMARY},
        row_heights={sheet.title: _heights(sheet, widths[sheet.title]) for sheet in book},
        row_formats={SUMMARY: {row: _look(_NUMBER_FORMATS[style], True) for row, style in figures}},
        header_format=dict.fromkeys(widths, heading.set_background_color("#17324D")),
        freeze_panes={title: {"row": 1, "col": 1} for title in widths},
        page_setup={title: {"repeat_rows": 0} for title in widths},
        autofilter={sheet.title: True for sheet in book[1:]},
        inf_value="inf",
    )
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


def _cells(sheet: Sheet) -> Any:
    """Whole columns, which are many times quicker, but for the summary's values of mixed types."""
    labels = [entry.label for entry in sheet.terms]
    if sheet.title == SUMMARY:
        mixed = sheet.cells.set_axis(labels, axis="columns").map(_in_words)
        return mixed.to_dict("records")
    columns = [_of_one_type(column) for _, column in sheet.cells.items()]
    return pa.table(columns, names=list(map(_cut, labels)))


def _in_words(cell: Any) -> Any:
    return _YES_OR_NO[bool(cell)] if isinstance(cell, bool | np.bool_) else cell


def _of_one_type(column: pd.Series) -> pa.Array:
    if infer_dtype(column) == "boolean":
        column = column.map(_YES_OR_NO)
    if not (is_numeric_dtype(column) or is_datetime64_any_dtype(column)):
        column = column.astype("str")
        if (column.str.len() > _LONGEST_TEXT).any():
            column = column.map(_cut, na_action="ignore")
    return pa.array(column, from_pandas=True)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - len(_CUT)] + _CUT


def _widths(sheet: Sheet) -> list[float]:
    """In characters, with room for the filter's button."""
    widths: list[float] = []
    for entry, (_, column) in zip(sheet.terms, sheet.cells.items(), strict=True):
        longest = 8 if is_numeric_dtype(column) else column.astype("str").str.len().max()
        widths.append(float(min(max(len(entry.label) + 4, np.nan_to_num(longest) + 2), _WIDEST)))
    return widths


def _heights(sheet: Sheet, widths: list[float]) -> dict[int, float]:
    """Of the rows whose text wraps, in points. LibreOffice does not work them out."""
    lines = np.ones(len(sheet.cells))
    for place in (place for place, width in enumerate(widths) if width == _WIDEST):
        text = sheet.cells.iloc[:, place].astype("str")
        lines = np.fmax(lines, 1 + text.str.len() // (_WIDEST - 2) + text.str.count("\n"))
    heights = np.minimum(15 * np.asarray(lines), _TALLEST).tolist()
    return {row: height for row, height in enumerate(heights, 1) if height > 15}


def _looks(sheet: Sheet, widths: list[float]) -> list[Format]:
    formats = [
        _TIME_FORMAT if is_datetime64_any_dtype(dtype) else _NUMBER_FORMATS[entry.style]
        for entry, dtype in zip(sheet.terms, sheet.cells.dtypes, strict=True)
    ]
    return [_look(form, width == _WIDEST) for form, width in zip(formats, widths, strict=True)]


def _look(number_format: str, wraps: bool) -> Format:
    look = Format().set_num_format(number_format).set_align("top")
    return look.set_text_wrap() if wraps else look
