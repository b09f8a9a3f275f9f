"""Identifiers to facets whose codes do not depend on the order of the rows."""

import re
from collections.abc import Iterator
from string import ascii_lowercase, ascii_uppercase, digits

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterlens.errors import InputError
from raterlens.numerics.arrays import Bools, Ints
from raterlens.ratings import Facet
from raterlens.reading.strings import (
    among,
    holds,
    is_made_of,
    matches,
    normalized,
    to_arrow,
    to_index,
)
from raterlens.reading.table import Column
from raterlens.wording import quoted

_ONE_CASE = ascii_uppercase, ascii_lowercase
_WHOLE_FLOAT = r"^(\d+\.0)?$"
_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NULL!", "#NUM!", "#NV")
_PLACEHOLDERS = ("NULL", "null", "\\N", "None", "NaN", "nan", "N/A", "n/a", "Unknown", "unknown")


def to_facet(column: Column, blank: str = "", natural: bool = True) -> Facet:
    """In natural order R2 comes before R10. Without it, only plain numbers sort by size."""
    values = column.values
    is_rising = values.dtype.kind in "iu" and values.is_monotonic_increasing and values.is_unique
    if is_rising and values[0] >= 0:
        return Facet(column.codes, column.text)
    text = column.text
    # An export of a float column writes every identifier like 7.0.
    if re.match(_WHOLE_FLOAT, text[0]) and matches(text, _WHOLE_FLOAT).all():
        text = text.str.removesuffix(".0")
    labels = to_arrow(text.where(~column.blanks, blank) if blank else text)
    order = _natural_order(labels) if natural else _quick_order(labels)
    labels, rank = labels.take(order), np.empty_like(order)
    is_new = np.append(True, pc.not_equal(labels[1:], labels[:-1]))
    rank[order] = is_new.cumsum() - 1
    return Facet(rank.take(column.codes), to_index(labels.filter(is_new)))


def respelled(column: Column) -> Column:
    """Words that differ only in case or spacing, all in their commonest spelling."""
    if column.values.dtype.kind != "O" or (plain := _shared_spellings(column.text)) is None:
        return column
    usual = {
        key: text for _, text, key in sorted(zip(column.counts, column.text, plain, strict=True))
    }
    return Column(column.name, column.codes, plain.map(usual))


def name_notes(names: pd.Index, role: str) -> Iterator[str]:
    """Doubtful names stand, since "aB3" and "Ab3" may be two people, and "Null" and "Nan" too."""
    if (plain := _shared_spellings(names)) is not None:
        alike = plain.duplicated(keep=False)
        how = "case or spacing" + ' or a final ".0"' * bool(names[alike].str.endswith(".0").any())
        shown = quoted(names[alike][plain[alike].argsort()])
        yield f"These {role}s differ only in {how}, and count as different: {shown}."
    if (found := among(names, _PLACEHOLDERS)).any():
        yield (
            f"Taken as a {role}'s name: {quoted(names[found])}. If that means that the {role} "
            "is not known, empty those cells."
        )


def unnamed(column: Column) -> Bools:
    """Which values are blank, or the error of a spreadsheet's failed look-up."""
    if column.values.dtype.kind != "O":
        return column.blanks
    return column.blanks | among(column.text, _ERRORS)


def refuse_shortened_numbers(column: Column) -> None:
    """A spreadsheet saves 123456789012 as 1.23457E+11, which is then many people's number."""
    if column.values.dtype.kind != "O" or not holds(column.text, "E+").any():
        return
    if (shortened := matches(column.text, r"^\d(?:[.,]\d{1,5})?E\+\d\d$")).any():
        raise InputError(
            f'A spreadsheet has shortened the numbers in "{column.name}", such as '
            f"{quoted(column.text[shortened], 3)}, so they cannot be told apart. Export the file "
            "again with that column as text."
        )


def _shared_spellings(text: pd.Index) -> pd.Index | None:
    """The names without case, width, spaces, a full stop or ".0"; None if they then all differ."""
    if any(is_made_of(to_arrow(text), letters + digits + "-_") for letters in _ONE_CASE):
        return None
    narrow = to_arrow(normalized(to_arrow(text), "NFKC"))
    plain = pc.replace_substring(pc.utf8_lower(narrow), " ", "")
    for ending in (".", ".0"):
        if pc.any(has := pc.ends_with(plain, ending)).as_py():
            plain = pc.if_else(has, pc.utf8_slice_codeunits(plain, 0, -len(ending)), plain)
    return None if len(plain.unique()) == len(plain) else to_index(plain)


def _natural_order(labels: pa.Array) -> Ints:
    names = labels.to_pylist()
    padded = [re.sub(r"\d+", lambda number: number[0].zfill(20), n.casefold()) for n in names]
    return np.array(sorted(range(len(names)), key=lambda at: (padded[at], names[at])), np.intp)


def _quick_order(labels: pa.Array) -> Ints:
    order = np.asarray(pc.array_sort_indices(labels), dtype=np.intp)
    # Words such as "Total" in a footer must not change how the numbers sort.
    length = np.where(pc.utf8_is_decimal(labels), pc.utf8_length(labels), np.inf)
    return order[np.argsort(length[order], kind="stable")]
