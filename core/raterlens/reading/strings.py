"""Steps on text that every column goes through, in Arrow itself.

For each call pandas parses the pattern anew, and for some patterns it loops in Python.
"""

import string
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterlens.numerics.arrays import Bools, Ints

PADDING = " \0\t\r\n\xa0\u2009\u202f\u3000\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
_VISIBLE = string.ascii_letters + string.digits + string.punctuation
_TEXT = pd.StringDtype("pyarrow", np.nan)
_TOP_CELLS = 256
"""These show which way of coding a column is the quickest. Each gives the same codes."""


def to_arrow(text: pd.Index | pd.Series) -> pa.Array:
    cells = pa.array(text.array, pa.large_string())
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def to_index(text: pa.Array) -> pd.Index:
    cells = pd.arrays.ArrowStringArray(text, dtype=_TEXT)  # type: ignore[call-arg]
    return pd.Index(cells, copy=False)


def coded(text: pa.Array) -> tuple[Ints, pd.Index]:
    """Each cell's position among the distinct cells, and those cells."""
    # Names mostly come in runs, and hashing one takes five times as long as comparing two.
    if 2 * len(_run_starts(text[:_TOP_CELLS])) > min(len(text), _TOP_CELLS):
        return _each_coded(text)
    starts = _run_starts(text)
    codes, distinct = _each_coded(text.take(starts))
    return codes.repeat(np.diff(starts, append=len(text))), distinct


def _run_starts(text: pa.Array) -> Ints:
    opens = np.ones(len(text), dtype=bool)
    opens[1:] = pc.not_equal(text[1:], text[:-1]).fill_null(True)
    return np.flatnonzero(opens)


def _rises(text: pa.Array) -> bool:
    return bool(pc.all(pc.less(text[:-1], text[1:]), skip_nulls=False).as_py())


def _each_coded(text: pa.Array) -> tuple[Ints, pd.Index]:
    """Cells in rising order, as an export's identifiers often are, are distinct already."""
    if _rises(text[:_TOP_CELLS]) and _rises(text):
        return np.arange(len(text)), to_index(text)
    found = text.dictionary_encode(null_encoding="encode")
    return np.asarray(found.indices, dtype=np.intp), to_index(found.dictionary)


def is_made_of(text: pa.Array, characters: str) -> bool:
    """True only if no cell holds any but these ASCII characters: a tenth of a search's time."""
    # The third buffer of Arrow's layout holds every cell's bytes, and at times more.
    return not bytes(text.buffers()[2] or b"").translate(None, characters.encode())


def holds(text: pd.Index, part: str) -> Bools:
    return np.asarray(pc.match_substring(to_arrow(text), part))


def among(text: pd.Index, words: tuple[str, ...]) -> Bools:
    return np.asarray(pc.is_in(to_arrow(text), pa.array(words, pa.large_string())))


def matches(text: pd.Index | pd.Series, pattern: str) -> Bools:
    """Where the pattern is found. In RE2's syntax, a digit or a space is one of ASCII."""
    return np.asarray(pc.match_substring_regex(to_arrow(text), pattern))


def are_codes(text: pd.Index) -> bool:
    """Whether every cell is one word with a digit in it, such as R07."""
    cells = to_arrow(text)
    return pc.all(pc.and_not(pc.ascii_is_alnum(cells), pc.ascii_is_alpha(cells))).as_py() is True


def evenly_spaced(text: pa.Array) -> pa.Array:
    """The text trimmed, with one plain space for each gap, and no invisible marks."""
    if is_made_of(text, _VISIBLE):
        return text
    text = pc.utf8_trim(text, PADDING)
    if pc.any(pc.match_substring_regex(text, r"  |[^ -~]")).as_py():
        text = pc.replace_substring_regex(text, r"[\x{200b}\x{200e}\x{200f}\x{2060}\x{feff}]", "")
        text = pc.replace_substring_regex(text, r"[\t\p{Zs}]+", " ")
    return text


def normalized(text: pa.Array, form: Literal["NFC", "NFKC"]) -> pd.Index:
    """An accent may be stored as part of its letter or after it."""
    plain = pc.all(pc.string_is_ascii(text), min_count=0).as_py()
    return to_index(text) if plain else to_index(text).str.normalize(form).astype("str")
