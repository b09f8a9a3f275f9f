"""Dates and times in their usual spellings, on the source's own clock."""

import warnings
from contextlib import suppress
from dataclasses import replace
from datetime import timezone

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raterlens.errors import QuestionError
from raterlens.reading import zones
from raterlens.reading.table import Column, together
from raterlens.reading.wording import counted, listed
from raterlens.reading.zones import UNZONED, Offsets, Stamps, Times

_DTYPE = "datetime64[us]"
_VALUES_AT_ONCE = 100_000
_CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?"
_YEAR_LAST = r"^(\d{1,2})[-/.] ?(\d{1,2})[-/.] ?(\d{4}|\d\d)\b,?"
_WEEKDAY = r"^(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*\.?,? +"
# Hours ahead of UTC. CST is North America's, and BST Britain's; IST has three meanings.
_ZONES = {
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
    **{"AKST": -9, "AKDT": -8, "HST": -10, "BST": 1, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2},
    **{"EET": 2, "EEST": 3, "SAST": 2, "SGT": 8, "HKT": 8, "AWST": 8, "JST": 9, "KST": 9},
    **{"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "UTC": 0, "GMT": 0},
}
# One format for all, stated or inferred (None), is far faster than parsing each value alone.
_FORMATS = ("ISO8601", "%Y-%m-%d %I:%M:%S %p", "%Y-%m-%d %I:%M %p", None, "mixed")
# Numbers that can only be a recent date: (from, to, microseconds in one unit, day zero, offset).
_SERIALS = (
    (3e4, 8e4, 864e8, "1899-12-30", UNZONED),
    (4e8, 4e9, 1e6, "1970-01-01", 0),
    (4e11, 4e12, 1e3, "1970-01-01", 0),
)


def with_clock(candidates: list[Column]) -> Column:
    """The likeliest time column, joined to its other half where date and clock are apart."""
    if len(candidates) == 1:
        return candidates[0]
    clocks = [c for c in candidates if c.text[c.counts > 0][:50].str.fullmatch(_CLOCK).all()]
    dated = [c for c in candidates if c not in clocks and _has_dates(c)]
    if not dated or not clocks:
        return (dated or candidates)[0]
    days = dated[0].text.str.replace(r"[ T]00:00:00$", "", regex=True)
    return together([replace(dated[0], values=days), clocks[0]])


def read_times(
    column: Column, day_first: bool | None = None
) -> tuple[Times | None, timezone | None, list[str]]:
    """Each cell's time, or None if there is none; their zone; and notes on how they were read."""
    stamps = _parse(column, day_first)
    times, zone, notes = stamps.on_one_clock(column.counts)
    unread = np.isnat(times) & ~column.blanks
    if not unread.any():
        return times[column.codes], zone, notes
    unread &= column.counts > 0
    ratings = counted(int(column.counts[unread].sum()), "rating")
    note = (
        f"The time of {ratings} is unknown, because it is "
        f"not clearly a date ({listed(column.text[unread][:2])}). Write it like 2026-06-30 14:05."
    )
    times = times[column.codes]
    return None if np.isnat(times).all() else times, zone, notes + [note] * bool(unread.any())


def iso_times(text: pa.Array | pa.ChunkedArray) -> tuple[Times, timezone | None] | None:
    """The times as written and their zone, if all are blank or in ISO 8601 with one offset."""
    if (stamps := _from_iso(text)) is None:
        return None
    if stamps.offsets is None:
        return stamps.times, None
    first, *others = np.unique(stamps.offsets[~np.isnat(stamps.times)]).tolist()
    return None if others else (stamps.times + np.timedelta64(first, "m"), zones.as_zone(first))


def _from_iso(text: pa.Array | pa.ChunkedArray) -> Stamps | None:
    """The times, if every value is blank or in ISO 8601, and all or none have a zone."""
    for kind in (pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            parts = (text[at : at + _VALUES_AT_ONCE] for at in range(0, len(text), _VALUES_AT_ONCE))
            cast = [pc.if_else(pc.equal(p, ""), None, p).cast(kind) for p in parts]
            times = np.asarray(pa.chunked_array(cast, kind).to_numpy(), dtype=_DTYPE)
            return Stamps(times, zones.iso_offsets(text) if kind.tz else None)
    return None


def _has_dates(column: Column) -> bool:
    sample = Column(column.name, column.codes[:0], column.values[:50])
    return any(not np.isnat(_parse(sample, first).times).all() for first in (True, False))


def _parse(column: Column, day_first: bool | None) -> Stamps:
    if isinstance(column.values, pd.DatetimeIndex):
        return zones.of_index(column.values)
    text = column.text
    if (stamps := _from_iso(pa.array(text))) is not None:
        return stamps
    # A bare 2024 or 45 would otherwise pass for a date.
    times = _to_times(text.where(text.str.contains(r"^\d{4}\D\d+\D\d|^\d{8}"), ""), "ISO8601")
    offsets = zones.written_offsets(pa.array(text))
    rest = np.flatnonzero(np.isnat(times) & ~column.blanks)
    if len(rest):
        if _half_converted(times, text[rest]):
            times[:] = np.datetime64("NaT", "us")
        serials, counted_from = _from_serials(Column(column.name, rest[:0], text[rest]))
        spelled, written = _from_spellings(_year_first(text[rest], day_first, column.names[0]))
        times[rest] = np.where(np.isnat(serials), spelled, serials)
        offsets[rest] = np.where(np.isnat(serials), written, counted_from)
    return Stamps(times, offsets)


def _half_converted(converted: Times, left: pd.Index) -> bool:
    """A spreadsheet set to the other order turns 05/06 into the wrong date, and leaves 13/06."""
    dates = pd.DatetimeIndex(converted).dropna()
    swappable = dates.month.nunique() > 1 and (dates.day <= 12).all()
    unconvertible = left.str.match(r"(?:\d+[-/.])?(?:1[3-9]|[23]\d)[-/.]\d")
    return bool(swappable and unconvertible.all() and left.str.match(r"\d\d?\D").all())


def _year_first(text: pd.Index, day_first: bool | None, name: str) -> pd.Index:
    """Reorders 30/06/2026 and 06/30/2026, as stated or by the whole column's evidence."""
    text = text.str.replace(_WEEKDAY, "", regex=True)
    text = text.str.replace(f"^({_CLOCK}),? +(\\d+[-/.]\\d+[-/.]\\d+)$", r"\5 \1", regex=True)
    numeric = np.asarray(text.str.contains(_YEAR_LAST.replace("(", "(?:")))
    if not numeric.any():
        return text
    if day_first is None:
        day_first = _is_day_first(text[numeric], name)
    text = text.str.replace(_YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2", regex=True)
    text = text.str.replace(r"^([0-6]\d-\d+-\d+)\b", r"20\1", regex=True)
    text = text.str.replace(r"^(\d\d-\d+-\d+)\b", r"19\1", regex=True)
    # dateutil would swap an impossible month with the day.
    return text.where(~text.str.contains(r"^\d{4}-(?:1[3-9]|[2-9]\d)-"), "")


def _is_day_first(text: pd.Index, name: str) -> bool:
    dates = text.str.replace(f"{_YEAR_LAST}.*", r"\1 \2", regex=True).unique()
    first, second = np.array([date.split()[:2] for date in dates], dtype=int).T
    day_first = ((first > 12) & (second <= 12)).any()
    month_first = ((second > 12) & (first <= 12)).any()
    if day_first != month_first:
        return bool(day_first)
    moot = (first == second) | (np.minimum(first, second) > 12)
    # No country writes month.day.year.
    if not day_first and (moot.all() or text.str.match(r"\d+\.").all()):
        return True
    cause = "come in both orders" if day_first else "cannot be told apart"
    raise QuestionError(
        f'In the column "{name}", day and month {cause} ({listed(text[:3])}). '
        "Say whether the day comes first, or write dates like 2026-06-30.",
        "day_first",
        text[:3],
    )


def _from_serials(column: Column) -> tuple[Times, Offsets]:
    times = np.full(len(column.values), "NaT", dtype=_DTYPE)
    offsets = np.full(len(times), UNZONED, dtype=np.int16)
    for low, high, unit, origin, offset in _SERIALS:
        within = (column.numbers > low) & (column.numbers < high)
        elapsed = (column.numbers[within] * unit).round(-3).astype("timedelta64[us]")
        times[within], offsets[within] = np.datetime64(origin) + elapsed, offset
    return times, offsets


def _from_spellings(text: pd.Index) -> tuple[Times, Offsets]:
    # dateutil reads GMT+1 as POSIX does, an hour behind; people mean an hour ahead.
    text = text.str.replace(r"(?:GMT|UTC)([+-])", r"\1", regex=True)
    text = text.str.replace(r" \([A-Za-z ]+\)$|\[[\w/]+\]$", "", regex=True)
    for zone in _ZONES.keys() & set(text.str.replace(r"^.*[^A-Z]", "", regex=True).unique()):
        text = text.str.replace(f" {zone}$", f" {_ZONES[zone]:+03}:00", regex=True)
    # A zone that it does not know would be dropped, and the time taken for UTC.
    text = text.where(~text.str.contains(r":\d\d(?: ?[AP]M)? [A-Z]{3,5}$"), "")
    # It would also fill in a missing year or day from today's date.
    whole = r"^\d{4}[-/.]\d+[-/.]\d|\d\W*[A-Za-z]{3}.*\d\d|[A-Za-z]{3}\W+\d+\w*\W+.*\d\d"
    text = text.where(text.str.contains(whole), "")
    times = np.full(len(text), "NaT", dtype=_DTYPE)
    for form in _FORMATS:
        rest = np.isnat(times) & (text != "")
        times[rest] = _to_times(text[rest], form)
    return times, zones.written_offsets(pa.array(text))


def _to_times(text: pd.Index, form: str | None) -> Times:
    times = np.empty(len(text), dtype=_DTYPE)
    # pandas makes a Python string of each value, so memory is bounded by taking a part at a time.
    for start in range(0, len(text), _VALUES_AT_ONCE):
        part = slice(start, start + _VALUES_AT_ONCE)
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(text[part], format=form, errors="coerce", utc=True, cache=False)
        times[part] = parsed.tz_convert(None).to_numpy()
    return times
