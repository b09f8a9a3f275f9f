"""CSV and TSV, a part at a time, so that the text is never all in memory."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from raterlens.reading.limits import require_shape
from raterlens.reading.sources.headings import TOP_ROWS, find_heading, shape
from raterlens.reading.strings import holds, to_arrow, to_index
from raterlens.reading.table import Column, Table

_SEPARATORS = ",;\t|"
_SAMPLE = 2**21
_MOST_SPARE = 30
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 2_000_000, 30_000
"""So few rows stay in the processor's cache."""
_TEXT = pd.ArrowDtype(pa.large_string())
"""For this type pandas makes no Python string of each cell, which would take most of the time."""
_OVERFLOW = "line {} has more cells than the header. Put quotes around any cell that contains {!r}."


def read_delimited(text: IO[str], name: str, stated: dict[str, Any]) -> Table:
    """The table in the text. Raises `csv.Error` if its rows cannot be told apart."""
    sample = text.read(_SAMPLE)
    separator = stated.get("separator") or max(_SEPARATORS, key=lambda s: _evenness(sample, s))
    top = _top_rows(sample, separator, TOP_ROWS + (stated.get("header_row") or 0))
    heading = find_heading(top, stated)
    width, widest = len(heading.names), max(map(len, top), default=0)
    text.seek(0)
    require_shape(_count_rows(text) - heading.end, widest, name)
    text.seek(0)
    columns = _columns(text, separator, widest + 1, heading.end, name) if widest else []
    for extra in columns[width:]:
        if not (blank := extra.blank_cells).all():
            raise csv.Error(_OVERFLOW.format(heading.end + 1 + blank.argmin(), separator))
    table = heading.table(columns[:width])
    _refuse_swallowed_rows(table, separator)
    return replace(table, dialect={"separator": separator} | table.dialect)


def _top_rows(sample: str, separator: str, count: int = TOP_ROWS) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # With the wrong separator, a long line is one cell that is too long.
        reader = csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True)
        rows.extend(islice(reader, count))
    return rows


def _evenness(sample: str, separator: str) -> tuple[int, int]:
    """The right separator splits every row, and most rows into as many cells."""
    widths = Counter(len(row) for row in _top_rows(sample, separator) if len(row) > 1)
    rows, width = max(((rows, width) for width, rows in widths.items()), default=(0, 0))
    return widths.total() + rows, width


def _count_rows(text: IO[str]) -> int:
    """How many lines end outside quotes, which is far quicker to find than their cells."""
    count = earlier = 0
    while block := text.read(_SAMPLE):
        letters = np.frombuffer(block.encode(), np.uint8)
        quotes, ends = (np.flatnonzero(letters == ord(mark)) for mark in '"\n')
        count += int(((earlier + np.searchsorted(quotes, ends)) % 2 == 0).sum())
        earlier += len(quotes)
    return count


def _columns(text: IO[str], separator: str, width: int, skipped: int, name: str) -> list[Column]:
    parts: list[list[pa.DictionaryArray]] = [[] for _ in range(width)]
    rows = 0
    try:
        for chunk in _one_ahead(_chunks(text, separator, width)):
            body = slice(max(skipped - rows, 0), None)
            require_shape((rows := rows + len(chunk)) - skipped, width - 1, name)
            for own, (_, cells) in zip(parts, chunk.items(), strict=True):
                own.append(to_arrow(cells)[body].dictionary_encode())
    except pd.errors.ParserError as error:
        # A row far down may end in more empty cells than any at the top.
        if (seen := re.search(r"saw (\d+)", str(error))) and int(seen[1]) <= width + _MOST_SPARE:
            text.seek(0)
            return _columns(text, separator, 2 * int(seen[1]), skipped, name)
        raise csv.Error(_cause(str(error), separator)) from error
    # Each column's parts are let go as it is joined, to keep the peak of memory low.
    coded = (_joined(parts.pop(0)) for _ in range(width))
    return [Column("", own.indices.to_numpy(), to_index(own.dictionary)) for own in coded]


def _chunks(text: IO[str], separator: str, width: int) -> Iterator[pd.DataFrame]:
    return pd.read_csv(
        text,
        sep=separator,
        names=range(width),
        index_col=False,
        dtype=_TEXT,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
        chunksize=min(_CELLS_AT_ONCE // width + 1, _ROWS_AT_ONCE),
    )


def _one_ahead(chunks: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """The chunks, each parsed in another thread while the caller codes the one before."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, chunks, None)
        while (chunk := coming.result()) is not None:
            coming = thread.submit(next, chunks, None)
            yield chunk


def _joined(parts: list[pa.DictionaryArray]) -> pa.DictionaryArray:
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def _cause(complaint: str, separator: str) -> str:
    if found := re.search(r"fields in line (\d+)", complaint):
        return _OVERFLOW.format(found[1], separator)
    if found := re.search(r"inside string starting at row (\d+)", complaint):
        return f"a quotation mark on line {int(found[1]) + 1} is never closed."
    return complaint


def _refuse_swallowed_rows(table: Table, separator: str) -> None:
    """A stray quotation mark folds the rows up to the next one into one cell.

    Such a cell has a line that begins as the table's rows do. So may a line of prose: where the
    cell could be that, it must also come only once, and hold what belongs in another column.
    """
    for place, column in enumerate(table.columns[:TOP_ROWS]):
        has_break = holds(column.values, "\n")
        broken = np.flatnonzero(has_break[column.codes] if has_break.any() else [])
        is_rare = len(broken) <= max(1, len(table) / 10)
        for row in broken[:TOP_ROWS]:
            own = (c.values[c.codes[row]].split(separator)[0] for c in table.columns[:2])
            start, code = [shape(cell.strip()) for cell in own], column.codes[row]
            first, *lines = column.values[code].split("\n")
            for line in lines:
                cells = [cell.strip() for cell in line.split(separator)]
                if len(cells) <= place or start != [*map(shape, cells[:2])]:
                    continue
                around = cells[:place] + first.split(separator)
                is_row = column.counts[code] == 1 and _is_a_row(around, table, place)
                if is_row or (is_rare and f"{separator} " not in line):
                    raise csv.Error(
                        f"a quotation mark on line {table.lines[row]} is not closed on that line."
                    )


def _is_a_row(cells: list[str], table: Table, quoted: int) -> bool:
    """Whether the cells fill a row, and one that is not the `quoted` one is usual in its column."""
    pairs = enumerate(zip(map(str.strip, cells), table.columns, strict=False))
    return len(cells) >= len(table.columns) and any(
        cell and place != quoted and cell in column.text[:TOP_ROWS]
        for place, (cell, column) in pairs
    )
