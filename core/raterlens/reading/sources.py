"""A path, upload or DataFrame to the table under its header."""

import csv
import io
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import IO, Any

import chardet
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

from raterlens.errors import InputError
from raterlens.reading.headers import HEADER_ROWS, find_header, likeness
from raterlens.reading.table import Table
from raterlens.reading.wording import listed

File = str | PathLike[str] | bytes | IO[bytes]
Source = File | pd.DataFrame | Sequence[File | tuple[str, bytes]]

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".jsonl")
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = ",;\t|"
_ROWS_AT_ONCE = 250_000


def load(source: Source, name: str | None = None, sheets: Sequence[str] = ()) -> list[Table]:
    """A table for each sheet or file that has rows. `sheets` names the only sheets to read."""
    if isinstance(source, pd.DataFrame):
        return _filled([_from_frame(source)], name or "The table")
    return [table for part in _parts(source, name) for table in _from_file(*part, sheets)]


def _parts(source: Any, name: str | None) -> list[tuple[Any, str | None]]:
    if isinstance(source, list | tuple):
        if not source:
            raise InputError("No file was given.")
        return [(s[1], s[0]) if isinstance(s, tuple) else (s, None) for s in source]
    if isinstance(source, str | PathLike) and source and os.path.isdir(source):  # noqa: PTH112
        files = [p for p in sorted(Path(source).iterdir()) if _is_data_file(p)]
        if not files:
            raise InputError(f"The folder {source} holds no data files.")
        return [(path, None) for path in files]
    return [(source, name)]


def _is_data_file(path: Path) -> bool:
    return path.suffix.lower() in _SUFFIXES and path.name[0] not in ".~" and path.is_file()


def _from_file(source: Any, name: str | None, sheets: Sequence[str]) -> list[Table]:
    content, name = _content(source, name)
    if content.startswith(_WORKBOOK_SIGNATURES):
        return _filled(_from_workbook(content, name, sheets), name)
    return _filled([replace(_from_text(content, name), origin=Path(name).stem)], name)


def _filled(tables: list[Table], name: str) -> list[Table]:
    if not any(tables):
        names = listed(column.name for table in tables for column in table.columns)
        raise InputError(
            f"{name} is empty" + (f": it has no rows under its header ({names})." if names else ".")
        )
    return [table for table in tables if len(table)]


def _content(source: Any, name: str | None) -> tuple[bytes, str]:
    if isinstance(source, str | PathLike):
        try:
            return Path(source).expanduser().read_bytes(), name or Path(source).name
        except (OSError, ValueError, RuntimeError) as error:
            cause = getattr(error, "strerror", error)
            raise InputError(f"{source} cannot be opened: {cause}.") from error
    content = source
    if hasattr(source, "read"):
        # An upload that was read before has its position at the end.
        content = source.getvalue() if hasattr(source, "getvalue") else source.read()
    if not isinstance(content, bytes | bytearray | memoryview | str):
        kind = type(source).__name__
        raise InputError(f"Ratings come from a path, a DataFrame or a file's bytes, not a {kind}.")
    return content.encode() if isinstance(content, str) else bytes(content), name or "The file"


def _from_frame(frame: pd.DataFrame) -> Table:
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index([n for n in frame.index.names if n not in frame.columns])
    return Table.of(frame, list(frame.columns), first_line=1)


def _from_text(content: bytes, name: str) -> Table:
    if not content.strip():
        raise InputError(f"{name} is empty.")
    encoding = chardet.detect(content, max_bytes=len(content))["encoding"]
    if encoding is None:
        raise InputError(f"{name} is neither text nor a workbook. Save it as CSV or xlsx.")
    try:
        return _from_delimited(content, encoding)
    except (UnicodeError, csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{name} cannot be read as CSV: {_explained(error)}") from error


def _from_delimited(content: bytes, encoding: str) -> Table:
    tops = {separator: _top_rows(content, encoding, separator) for separator in _SEPARATORS}
    headers = {separator: find_header(rows) for separator, rows in tops.items()}
    separator = max(tops, key=lambda s: likeness(tops[s][headers[s]]) if tops[s] else (0, 0))
    top, header = tops[separator], headers[separator]
    if not any(top):
        raise pd.errors.EmptyDataError("it is empty.")
    chunks = pd.read_csv(
        io.BytesIO(content),
        encoding=encoding,
        sep=separator,
        header=None,
        names=range(max(map(len, top))),
        dtype="str",
        na_filter=False,
        skipinitialspace=True,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=_ROWS_AT_ONCE,
    )
    cells, names = pd.concat(chunks).iloc[header + 1 :], top[header]
    overflowing = (cells.iloc[:, len(names) :].fillna("") != "").any(axis=1)
    if overflowing.any():
        raise pd.errors.ParserError(f"fields in line {int(overflowing.argmax()) + header + 2},")
    return Table.of(cells.iloc[:, : len(names)], names, first_line=header + 2)


def _top_rows(content: bytes, encoding: str, separator: str) -> list[list[str]]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    # Long lines are cut to stay under the csv module's limit on one cell.
    sample = io.StringIO(text.read(csv.field_size_limit()), newline="")
    return list(islice(csv.reader(sample, delimiter=separator, skipinitialspace=True), HEADER_ROWS))


def _explained(error: Exception) -> str:
    if line := re.search(r"fields in line (\d+)", str(error)):
        return (
            f"line {line[1]} has more cells than the header. "
            "Put quotes around any cell that contains the separator."
        )
    if row := re.search(r"EOF inside string starting at row (\d+)", str(error)):
        return f"a quotation mark on line {int(row[1]) + 1} is never closed."
    if isinstance(error, UnicodeError):
        return "it is damaged, or mixes text encodings. Save it again as CSV UTF-8."
    return str(error)


def _from_workbook(content: bytes, name: str, wanted: Sequence[str]) -> list[Table]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {title: _rows(book, title) for title in wanted or book.sheet_names}
    except CalamineError as error:
        raise InputError(f"{name} cannot be opened as a workbook: {error}") from error
    tables = []
    for title, rows in sheets.items():
        if rows:
            header = find_header(rows)
            cells = pd.DataFrame(rows[header + 1 :], columns=range(len(rows[header])), dtype=object)
            tables.append(replace(Table.of(cells, rows[header], header + 2), origin=title))
    return tables


def _rows(book: CalamineWorkbook, title: str) -> list[list[Any]]:
    """A cell that is merged downwards holds for each row that it covers."""
    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    rows = sheet.to_python(skip_empty_area=False) if sheet.height else []
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows
