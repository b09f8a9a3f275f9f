"""CSV and TSV, a part at a time, so that the text is never all in memory."""

import csv
import io
from array import array
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from itertools import chain, islice, zip_longest
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from raterlens.errors import InputError
from raterlens.reading.files.headings import TOP_ROWS, Heading, find_heading
from raterlens.reading.headers import find_header, likeness
from raterlens.reading.limits import require_shape
from raterlens.reading.table import Column, Table, cell_text
from raterlens.reading.times import iso_times

Batch = list[pa.Array]

_SEPARATORS = ",;\t|"
_SAMPLE = 2**21
_CHARACTERS_AT_ONCE = 2**22
_CELLS_AT_ONCE = 500_000
_MANY_VALUES = 5_000
_CODED = pa.dictionary(pa.int32(), pa.string())
_END = "\uffff"
"""Follows the last line. It ends up inside a cell if a quotation mark is left open."""


def read_delimited(file: IO[bytes], encoding: str, name: str) -> Table:
    # Opened here and not in the generators, since a refusal leaves them suspended, and they
    # would then tidy up only after the file is closed.
    with _text(file, encoding) as text:
        separator, heading = _separator_and_heading(text.read(_SAMPLE), name)
        try:
            columns = _coded(_regular(text, separator, heading), heading, name)
        except pa.ArrowInvalid:
            columns = _coded(_irregular(text, separator, heading), heading, name)
    for column in columns:
        _refuse_folded_rows(column, separator, heading)
    return heading.applied(Table.of(columns, heading.names, heading.rows + 1))


@contextmanager
def _text(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    file.seek(0)
    text = io.TextIOWrapper(file, encoding, newline="")
    try:
        yield text
    finally:
        text.detach()


def _separator_and_heading(sample: str, name: str) -> tuple[str, Heading]:
    tops = {separator: _top_rows(sample, separator) for separator in _SEPARATORS}
    separator = max(tops, key=lambda s: likeness(tops[s][find_header(tops[s])]) if tops[s] else ())
    if not any(tops[separator]):
        raise InputError(f"{name} is empty.")
    heading = find_heading(tops[separator])
    require_shape(0, len(heading.names), name)
    return separator, heading


def _top_rows(sample: str, separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    lines = io.StringIO(sample, newline="")
    try:
        rows.extend(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), TOP_ROWS))
    except csv.Error:  # With the wrong separator, a long line is one cell that is too long.
        return rows
    return rows


def _regular(text: IO[str], separator: str, heading: Heading) -> Iterator[Batch]:
    """Several times faster, but only for full rows, each on one line, with exact quoting."""
    names = [str(position) for position in range(len(heading.names))]
    options = (
        pa.csv.ReadOptions(column_names=names, use_threads=False),
        pa.csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
        pa.csv.ConvertOptions(column_types=dict.fromkeys(names, _CODED)),
    )
    text.seek(0)
    list(islice(csv.reader(text, delimiter=separator, skipinitialspace=True), heading.rows))
    while part := text.read(_CHARACTERS_AT_ONCE) + text.readline():
        options[0].block_size = min(4 * len(part) + 4, 2**30)
        table = pa.csv.read_csv(pa.py_buffer(part.encode()), *options)
        batch = [column.combine_chunks() for column in table.columns]
        if '"' in part and any(_holds(c.dictionary, r'^ +"|[\r\n]') for c in batch):
            raise pa.ArrowInvalid("irregular quoting")
        yield batch


def _holds(values: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(values, pattern)).as_py())


def _irregular(text: IO[str], separator: str, heading: Heading) -> Iterator[Batch]:
    width, line = len(heading.names), heading.rows + 1
    text.seek(0)
    reader = csv.reader(chain(text, [_END]), delimiter=separator, skipinitialspace=True)
    body = islice(reader, heading.rows, None)
    while rows := _next_rows(body, _CELLS_AT_ONCE // width + 1, line):
        if rows[-1] == [_END]:
            rows[-1] = []
        elif rows[-1] and rows[-1][-1].endswith(_END):
            raise csv.Error(f"a quotation mark on line {line + len(rows) - 1} is never closed.")
        _refuse_overflow(rows, width, line)
        # The first row pads the others to the header's width.
        cells = islice(zip_longest([""] * width, *rows, fillvalue=""), width)
        yield [pa.array(column[1:], pa.string()).dictionary_encode() for column in cells]
        line += len(rows)


def _next_rows(body: Iterator[list[str]], count: int, line: int) -> list[list[str]]:
    rows: list[list[str]] = []
    try:
        rows.extend(islice(body, count))
    except csv.Error as error:
        raise csv.Error(
            f"a quotation mark on line {line + len(rows)} is never closed, "
            f"or a cell there is longer than {csv.field_size_limit():,} characters."
        ) from error
    return rows


def _refuse_overflow(rows: list[list[str]], width: int, line: int) -> None:
    for position in np.flatnonzero(np.fromiter(map(len, rows), int) > width):
        if cell_text("".join(rows[position][width:])):
            raise csv.Error(
                f"line {line + position} has more cells than the header. "
                "Put quotes around any cell that contains the separator."
            )


def _refuse_folded_rows(column: Column, separator: str, heading: Heading) -> None:
    """A stray quotation mark folds the rows up to the next one into one cell."""
    if len(heading.names) < 3 or column.values.dtype.kind == "M":
        return
    word = f"[^\\r\\n {separator}]+"
    cell = f"(?:{word}(?: {word}){{0,2}})?[{separator}]"
    row = f"[\\r\\n](?:{cell}){{{min(len(heading.names), 9) - 1}}}"
    if (folded := np.asarray(column.values.str.contains(row))).any():
        line = int(folded[column.codes].argmax()) + heading.rows + 1
        raise csv.Error(f"a quotation mark on line {line} is not closed on that line.")


def _coded(batches: Iterable[Batch], heading: Heading, name: str) -> list[Column]:
    growing = [_GrowingColumn() for _ in heading.names]
    rows = 0
    for batch in batches:
        rows += len(batch[0])
        require_shape(rows, len(batch), name)
        for column, cells in zip(growing, batch, strict=True):
            column.add(cells)
    columns = [growing.pop(0).finished() for _ in heading.names]
    pa.default_memory_pool().release_unused()
    return columns


class _GrowingColumn:
    """Holds each part's distinct values, and each cell's position among all of them."""

    def __init__(self) -> None:
        self.codes = array("i")
        self.text: list[pa.Array] = []
        self.times = array("q")
        self.zone: timezone | None = None
        self.size = 0

    def add(self, cells: pa.DictionaryArray) -> None:
        values = cells.dictionary
        self.codes.frombytes((cells.indices.to_numpy() + self.size).tobytes())
        self.size += len(values)
        # Nearly every time is distinct, and as text would outweigh all the other columns.
        worthwhile = not self.text and self.size > _MANY_VALUES
        found = iso_times(values) if worthwhile else None
        if found and (not self.times or found[1] == self.zone):
            self.times.frombytes(found[0].tobytes())
            self.zone = found[1]
        else:
            self.text.append(values)

    def finished(self) -> Column:
        codes, times = np.frombuffer(self.codes, np.int32), np.frombuffer(self.times, "M8[us]")
        if len(times) and not self.text:
            return Column("", codes, pd.DatetimeIndex(times, copy=False).tz_localize(self.zone))
        offset = datetime.now(self.zone).strftime("%z")
        earlier = pa.array(times).cast(pa.string())
        earlier = pc.binary_join_element_wise(earlier, offset, "").fill_null("")
        text = pa.chunked_array([earlier, *self.text]).dictionary_encode().combine_chunks()
        return Column("", text.indices.to_numpy()[codes], pd.Index(text.dictionary, dtype="str"))
