"""Dates and times in their usual spellings, to naive UTC."""

import warnings

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raterlens.reading.table import Column, combined
from raterlens.reading.wording import counted, listed

Times = NDArray[np.datetime64]

_DTYPE = "datetime64[us]"
_VALUES_AT_ONCE = 100_000
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?"
_YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b,?"
# One format for all, stated or inferred (None), is far faster than parsing each value alone.
_FORMATS = ("ISO8601", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p", None, "mixed")
# Numbers that can only be a recent date: (from, to, microseconds in one unit, day zero).
_SERIALS = (
    (3e4, 8e4, 864e8, "1899-12-30"),
    (4e8, 4e9, 1e6, "1970-01-01"),
    (4e11, 4e12, 1e3, "1970-01-01"),
)


def with_clock(candidates: list[Column]) -> Column:
    """The likeliest time column, joined to its other half where date and clock are apart."""
    if len(candidates) == 1:
        return candidates[0]
    clocks = [c for c in candidates if c.text[c.counts > 0][:50].str.fullmatch(_CLOCK).all()]
    dated = [c for c in candidates if c not in clocks and _has_dates(c)]
    if not dated or not clocks:
        return (dated or candidates)[0]
    date, clock = dated[0], clocks[0]
    _, first, codes = np.unique(combined(date.codes, clock.codes), True, True)
    days = date.text.str.replace(r"[ T]00:00:00$", "", regex=True)
    text = days[date.codes[first]] + " " + clock.text[clock.codes[first]]
    return Column(f"{date.name}\n{clock.name}", codes, text)


def read_times(column: Column) -> tuple[Times | None, list[str]]:
    """Each cell's time, or None if there is none; and a note on what could not be read."""
    times, ambiguous = _parse(column)
    unread = np.isnat(times) & ~column.blanks
    if not unread.any():
        return times[column.codes], []
    unread &= column.counts > 0
    cause = "day and month cannot be told apart" if ambiguous else "it is not a date"
    note = (
        f"The time of {counted(column.counts[unread].sum(), 'rating')} is unknown, because {cause} "
        f"({listed(column.text[unread][:2])}). Write times like 2026-06-30 14:05."
    )
    times = times[column.codes]
    return None if np.isnat(times).all() else times, [note] if unread.any() else []


def _has_dates(column: Column) -> bool:
    times, ambiguous = _parse(Column(column.name, column.codes[:0], column.values[:50]))
    return ambiguous or not np.isnat(times).all()


def _parse(column: Column) -> tuple[Times, bool]:
    if isinstance(column.values, pd.DatetimeIndex):
        values = column.values if column.values.tz is None else column.values.tz_convert(None)
        return values.to_numpy().astype(_DTYPE, copy=False), False
    text = column.text
    # A bare 2024 or 45 would otherwise pass for a date.
    times = _to_times(text.where(text.str.len() >= 8, ""), "ISO8601")
    rest = np.flatnonzero(np.isnat(times) & ~column.blanks)
    if not len(rest):
        return times, False
    spelled, ambiguous = _year_first(text[rest])
    serials = _from_serials(Column(column.name, rest[:0], text[rest]))
    times[rest] = np.where(np.isnat(serials), _from_spellings(spelled), serials)
    return times, ambiguous


def _year_first(text: pd.Index) -> tuple[pd.Index, bool]:
    """Reorders 30/06/2026 and 06/30/2026 by the whole column's evidence, or blanks them."""
    numeric = np.asarray(text.str.contains(_YEAR_LAST.replace("(", "(?:")))
    if not numeric.any():
        return text, False
    dates = text[numeric].str.replace(f"{_YEAR_LAST}.*", r"\1 \2", regex=True).unique()
    first, second = np.array([date.split()[:2] for date in dates], dtype=int).T
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if not day_first and not month_first:
        # No country writes month.day.year.
        day_first = (first == second).all() or text[numeric].str.match(r"\d+\.").all()
    if day_first == month_first:
        return text.where(~numeric, ""), True
    text = text.str.replace(_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)
    return text.str.replace(r"^(\d\d-\d+-\d+)\b", r"20\1", regex=True), False


def _from_serials(column: Column) -> Times:
    times = np.full(len(column.values), "NaT", dtype=_DTYPE)
    for low, high, unit, origin in _SERIALS:
        within = (column.numbers > low) & (column.numbers < high)
        elapsed = (column.numbers[within] * unit).round(-3).astype("timedelta64[us]")
        times[within] = np.datetime64(origin) + elapsed
    return times


def _from_spellings(text: pd.Index) -> Times:
    # dateutil reads GMT+1 as POSIX does, an hour behind; people mean an hour ahead.
    text = text.str.replace(r"(?:GMT|UTC)([+-])", r"\1", regex=True)
    # It would also fill in a missing year or day from today's date.
    whole = r"^\d{4}[-/.]\d+[-/.]\d|\d\W*[A-Za-z]{3}.*\d\d|[A-Za-z]{3}\W+\d+\w*\W+.*\d\d"
    text = text.where(text.str.contains(whole), "")
    times = np.full(len(text), "NaT", dtype=_DTYPE)
    for form in _FORMATS:
        rest = np.isnat(times) & (text != "")
        times[rest] = _to_times(text[rest], form)
    return times


def _to_times(text: pd.Index, form: str | None) -> Times:
    times = np.empty(len(text), dtype=_DTYPE)
    # pandas makes a Python string of each value, so memory is bounded by taking a part at a time.
    for start in range(0, len(text), _VALUES_AT_ONCE):
        part = slice(start, start + _VALUES_AT_ONCE)
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(text[part], format=form, errors="coerce", utc=True, cache=False)
        times[part] = parsed.tz_convert(None).to_numpy()
    return times
