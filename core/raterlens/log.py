"""What leaders did about raters. Whoever keeps the log hands it in as plain entries."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from raterlens.errors import InputError, require_one_of

Action = Literal[
    "spoke to", "retrained", "paused", "resumed", "stopped", "looked, no fault", "withdrawn"
]
OFF_WORK = {"paused": "paused", "stopped": "stopped", "resumed": "", "retrained": ""}
"""What each action makes of a rater. The others change nothing."""


@dataclass(frozen=True)
class Entry:
    """One action. It is put right by a later entry that `corrects` it, or is "withdrawn" by one."""

    rater: str
    action: Action
    time: datetime
    """When it was done. Without a zone, it is on the ratings' own clock."""
    concerns: tuple[str, ...] = ()
    """The flags that it answered, each by its `concern` in `FollowUp.flags`."""
    papers: tuple[tuple[str, str], ...] | None = field(default=None, repr=False, hash=False)
    """For ratings without times: each response and task that the rater had scored by then."""
    note: str = ""
    who: str = ""
    number: int | None = None
    corrects: int | None = None
    """The `number` of the entry that this one replaces."""
    written: datetime | None = None

    def __post_init__(self) -> None:
        require_one_of("action", self.action, get_args(Action))
        if not isinstance(self.time, datetime):
            raise InputError("The time of an entry must be a datetime.")

    @property
    def kinds(self) -> list[str]:
        """The kinds of flag that it answered, each once."""
        return list(dict.fromkeys(map(flag_kind, self.concerns)))


def flag_kind(concern: str) -> str:
    """The kind of flag that a concern stands for."""
    return concern.partition("\t")[0]


def standing(log: Iterable[Entry]) -> list[Entry]:
    """The entries that have been neither corrected nor withdrawn."""
    entries = list(log)
    replaced = {entry.corrects for entry in entries} - {None}
    return [e for e in entries if e.number not in replaced and e.action != "withdrawn"]
