"""The stretch of time in view. It counts back from the newest rating, never from the clock."""

from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Self

import pandas as pd

from raterlens import in_words

EVERYTHING, LAST_HOUR, TODAY, RANGE = CHOICES = ("Everything", "Last hour", "Today", "A range")
NO_TIMES = "These ratings have no times, so there is no pace, trend or period to choose."
_REST_OF_MINUTE = pd.Timedelta(minutes=1) - pd.Timedelta(microseconds=1)


@dataclass(frozen=True)
class Period:
    since: pd.Timestamp | None = None
    until: pd.Timestamp | None = None
    words: str = ""

    @classmethod
    def recent(cls, choice: str, newest: pd.Timestamp, zone: timezone | None = None) -> Self:
        """The last hour or today, if that is the choice; otherwise everything."""
        end = f"up to the newest rating, {in_words(newest)}{named(zone)}"
        if choice == LAST_HOUR:
            return cls(newest - pd.Timedelta(hours=1), None, f"The last hour {end}")
        return cls(newest.normalize(), None, f"The day {end}") if choice == TODAY else cls()

    @classmethod
    def between(
        cls, first: datetime | None, last: datetime | None, zone: timezone | None = None
    ) -> Self:
        """The period between two times. Its last minute counts whole, as one who types expects."""
        since, until = (None if end is None else pd.Timestamp(end) for end in (first, last))
        ends = (("from", since), ("until", until))
        words = " ".join(f"{word} {end:%Y-%m-%d %H:%M}" for word, end in ends if end is not None)
        words = words and words.capitalize() + named(zone)
        return cls(since, None if until is None else until + _REST_OF_MINUTE, words)


def named(zone: timezone | None) -> str:
    """What follows a time to name its zone; nothing if it has none."""
    return f" ({zone})" if zone else ""
