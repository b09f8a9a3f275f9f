"""A source's cells, coded once so that all work on text is done on the distinct values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterlens.numerics.arrays import Bools, Floats, Ints, compact, repeated
from raterlens.reading.strings import PADDING, coded, evenly_spaced, normalized, to_arrow, to_index

_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"
# As forms and rubrics write them: "3", "75%", "3 - Proficient", "3 (good)".
_DECORATED_NUMBER = rf"^'?(?P<n>{_NUMBER})\s*(?:%|(?:[-\x{{2013}}:=(]|\s)\s*\pL\D*)?$"
_MANY_COLUMNS = 20
_FRACTIONS = {r"\s*½| 1/2$": ".5", r"\s*¼| 1/4$": ".25", r"\s*¾| 3/4$": ".75"}


@dataclass(frozen=True, eq=False)
class Column:
    """Each cell as a position in `values`. A value may be listed twice, or not be used.

    Codes may be 32 bits wide, so they are multiplied only by `combined`.
    """

    name: str
    codes: Ints
    values: pd.Index

    @classmethod
    def of(cls, name: str, cells: pd.Series) -> Self:
        if cells.dtype.kind == "M":
            return cls(name, np.arange(len(cells)), pd.Index(cells))
        if isinstance(cells.dtype, pd.StringDtype):
            return cls(name, *coded(to_arrow(cells)))
        is_whole = isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "i"
        if is_whole and (numbers := cells.to_numpy()).min(initial=0) >= 0:
            numbers, codes = compact(numbers)
            return cls(name, codes, pd.Index(numbers))
        try:
            codes, values = cells.factorize(use_na_sentinel=False)
        except (TypeError, NotImplementedError):  # Lists and dictionaries cannot be hashed.
            codes, values = cells.map(str).factorize(use_na_sentinel=False)
        plain = np.asarray(values) if values.dtype == "category" else values
        return cls(name, codes, pd.Index(plain))

    @classmethod
    def constant(cls, text: str, rows: int) -> Self:
        return cls(text, repeated(0, rows), to_index(pa.array([text], pa.large_string())))

    @property
    def names(self) -> list[str]:
        """Its own name, or those of the columns that were put `together` to make it."""
        return self.name.split("\n")

    @cached_property
    def text(self) -> pd.Index:
        """Each value as a person would type it; empty for a blank."""
        text = self.values
        if text.dtype.kind in "iu":
            return to_index(pc.cast(pa.array(text), pa.large_string()).fill_null(""))
        if text.dtype.kind == "M":
            text = text.astype("str")
        elif not isinstance(text.dtype, pd.StringDtype):
            text = pd.Index([cell_text(value) for value in text], dtype="str")
        return normalized(evenly_spaced(to_arrow(text).fill_null("")), "NFC")

    @cached_property
    def numbers(self) -> Floats:
        """Each value as a number; NaN where it is none."""
        if self.values.dtype.kind in "iufb":
            numbers = self.values.to_numpy(dtype=float, na_value=np.nan)
            return np.where(np.isfinite(numbers), numbers, np.nan)
        text = self.text
        if text.str.contains("[/¼½¾]").any():
            for fraction, decimals in _FRACTIONS.items():
                text = text.str.replace(fraction, decimals, regex=True)
        text = normalized(to_arrow(text), "NFKC").str.replace(",", ".").str.replace("\u2212", "-")
        digits = pc.extract_regex(pa.array(text), _DECORATED_NUMBER)
        return np.asarray(pc.cast(pc.struct_field(digits, "n"), pa.float64()), dtype=float)

    @cached_property
    def blanks(self) -> Bools:
        """Which values are blank."""
        if self.values.dtype.kind in "iufM":
            return np.asarray(self.values.isna())
        return np.asarray(pc.binary_length(to_arrow(self.text))) == 0

    @property
    def blank_cells(self) -> Bools:
        return self.blanks.take(self.codes)

    @cached_property
    def counts(self) -> Ints:
        """How many cells hold each value, leaving out blanks."""
        return np.bincount(self.codes, minlength=len(self.values)) * ~self.blanks

    @cached_property
    def identities(self) -> Ints:
        """For each cell, a code that is the same where the text is."""
        return (self.values if self.values.dtype.kind in "iufM" else self.text).factorize(
            use_na_sentinel=False
        )[0][self.codes]

    def __getitem__(self, rows: Bools | Ints | slice) -> Self:
        return replace(self, codes=self.codes[rows])

    def compacted(self) -> Self:
        """Without the values that no cell holds."""
        used, codes = compact(self.codes)
        return replace(self, codes=codes, values=self.values[used])


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header."""

    columns: tuple[Column, ...]
    lines: Ints
    """Where the user finds each row in the source."""
    notes: tuple[str, ...] = ()
    file: str = ""
    """Without the extension."""
    sheet: str = ""
    dialect: dict[str, Any] = field(default_factory=dict)
    """How its cells were found, under the names of `Choices`' fields."""

    @classmethod
    def of(cls, cells: Sequence[Column], names: Sequence[Any], first_line: int) -> Self:
        """Leaves out blank rows, and blank columns that have no name."""
        named = (replace(c, name=n) for c, n in zip(cells, _distinct_names(names), strict=True))
        columns = [
            column
            for column, name in zip(named, names, strict=True)
            if cell_text(name) or not column.blank_cells.all()
        ]
        rows = len(cells[0].codes) if cells else 0
        lines: Ints = np.arange(first_line, first_line + rows, dtype=np.int32)
        if not columns or columns[0].blank_cells.any():
            kept = filled(columns) if columns else np.zeros(rows, dtype=bool)
            columns, lines = [column[kept] for column in columns], lines[kept]
        return cls(tuple(columns), lines)

    @cached_property
    def named(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def _folded(self) -> dict[str, Column]:
        return {column.name.casefold(): column for column in reversed(self.columns)}

    def find(self, name: str) -> Column | None:
        """The column of this name, or else one that differs only in case and spacing."""
        return self.named.get(name) or self._folded.get(" ".join(name.split()).casefold())

    def __len__(self) -> int:
        return len(self.lines)

    def cells(self, rows: Ints) -> dict[str, pd.Index]:
        """These rows as text, by column name."""
        shown = (column[rows].compacted() for column in self.columns)
        return {column.name: column.text[column.codes] for column in shown}


def cell_text(value: Any) -> str:
    """A cell as text. Spreadsheets store the identifier 7 as 7.0."""
    if isinstance(value, str):
        return value.strip(PADDING)
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def stack(columns: Sequence[Column], rows: Sequence[Ints | None] = ()) -> Column:
    """The columns end to end, or only these `rows` of each. None stands for every row."""
    if len(columns) == 1 and all(own is None for own in rows):
        return columns[0]
    parts = [c.codes if own is None else c.codes[own] for c, own in zip_longest(columns, rows)]
    pooled, starts = _pooled(columns)
    codes = [part + start for part, start in zip(parts, starts, strict=True)]
    return Column(columns[0].name, np.concatenate(codes), pooled)


def _pooled(columns: Sequence[Column]) -> tuple[pd.Index, list[int]]:
    """The values of all the columns, and where each column's begin."""
    distinct = {id(column.values): column for column in columns}
    sizes = [len(column.values) for column in distinct.values()]
    starts = dict(zip(distinct, np.cumsum(sizes) - sizes, strict=True))
    is_alike = len({column.values.dtype for column in distinct.values()}) == 1
    first, *rest = (column.values if is_alike else column.text for column in distinct.values())
    return first.append(rest) if rest else first, [starts[id(c.values)] for c in columns]


def together(columns: Sequence[Column]) -> Column:
    """The columns side by side as one, such as a first name and a last name."""
    if len(columns) == 1:
        return columns[0]
    _, first, codes = np.unique(combined(*(column.codes for column in columns)), True, True)
    text, *more = (column.text[column.codes[first]] for column in columns)
    for part in more:
        text = text + " " + part
    return Column("\n".join(column.name for column in columns), codes, text)


def filled(columns: Sequence[Column]) -> Bools:
    """The rows in which any of the columns has something."""
    rows = np.zeros(len(columns[0].codes), dtype=bool)
    for own in filled_cells(columns):
        rows |= own
    return rows


def filled_cells(columns: Sequence[Column]) -> Iterator[Bools]:
    """Each column's filled cells. Of many columns, the text is looked at in one go."""
    if len(columns) < _MANY_COLUMNS or len({column.values.dtype for column in columns}) > 1:
        return (~column.blank_cells for column in columns)
    values, starts = _pooled(columns)
    is_filled = ~Column("", columns[0].codes[:0], values).blanks
    return (is_filled[start:][c.codes] for c, start in zip(columns, starts, strict=True))


def combined(*codes: Ints) -> Ints:
    """One key for several columns of codes, which sorts as they do."""
    key: Ints = codes[0].astype(np.intp, copy=False)
    for more in codes[1:]:
        if (size := int(more.max(initial=0)) + 1) > 1:
            if int(key.max()) * size > 2**62:
                key = compact(key)[1]
            key = key * size + more
    return key


def _distinct_names(names: Sequence[Any]) -> list[str]:
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        text = " ".join(cell_text(name).split()) or f"Column {position}"
        distinct[f"{text} (column {position})" if text in distinct else text] = None
    return list(distinct)
