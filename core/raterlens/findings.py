"""What one part of the analysis contributes to the whole."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Findings:
    raters: dict[str, Any] = field(default_factory=dict)
    """Columns, each with a value for every rater."""
    summary: dict[str, Any] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    """Why a column or a summary figure is blank, for some raters or for all."""
    notes: list[str] = field(default_factory=list)

    def explain(self, names: Iterable[str], reason: str) -> "Findings":
        """The first reason given for a name stands, so give the most basic one first."""
        for name in names:
            self.reasons.setdefault(name, reason)
        return self

    def include(self, other: "Findings") -> None:
        self.raters |= other.raters
        self.summary |= other.summary
        self.reasons = other.reasons | self.reasons
        self.notes += other.notes


def listed(names: Iterable[str], most: int = 5) -> str:
    """Names for a sentence: "A", "A and B", or "A, B, C, D, E and 7 more"."""
    *head, last = names
    if len(head) > most:
        head, last = head[:most], f"{len(head) + 1 - most:,} more"
    return f"{', '.join(head)} and {last}" if head else last
