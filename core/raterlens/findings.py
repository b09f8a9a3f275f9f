"""What a topic returns: its figures and tables, with a reason for each blank."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, Literal, Self

import pandas as pd

from raterlens import frames

Needs = Literal["nobody", "pool", "partner", "check"]


@dataclass(frozen=True)
class Figure:
    """A column of `Analysis.raters`, or a key of `Analysis.summary`."""

    name: str
    after: str | None = None
    """An earlier topic's figure that this one stands beside; otherwise it goes at the end."""
    needs: Needs = "pool"
    """Which general reason for a blank outranks the topic's own.

    "nobody": none. "pool": that no two raters can be compared. "partner": also that this rater
    met no colleague. "check": the same, but a key or any other check will do for a colleague.
    """
    is_personal: bool = False
    """Whether it passes judgement on a person, and so is withheld where raters are positions."""
    is_label: bool = False
    """Whether it names a group or a state, and so has no median."""


def figures(*names: str, after: str | None = None, **traits: Any) -> tuple[Figure, ...]:
    """A `Figure` for each name, side by side and all with these traits."""
    previous = (after, *names) if after else [None] * len(names)
    return tuple(Figure(n, before, **traits) for n, before in zip(names, previous, strict=False))


def table(*columns: str) -> Any:
    """A field of `Findings` that `Analysis.tables` exports by name. Blank, it has these columns."""
    return field(
        default_factory=lambda: frames.blank(*columns), repr=False, metadata={"table": True}
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Findings:
    """The base of every topic's result. Give each further field a default, for `blank`."""

    RATERS: ClassVar[tuple[Figure, ...]] = ()
    SUMMARY: ClassVar[tuple[Figure, ...]] = ()

    raters: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Columns, each with a value for every rater. One that is declared but absent is NaN."""
    summary: Mapping[str, Any] = field(default_factory=dict, repr=False)
    reasons: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Why a figure or a table is blank, for some raters or for all."""
    notes: tuple[str, ...] = field(default=(), repr=False)
    unconverged: tuple[str, ...] = field(default=(), repr=False)
    """The fits whose solver stopped short."""
    is_exported: bool = field(default=True, repr=False)
    """False where the ratings or the settings do not call for the topic's tables."""

    @classmethod
    def table_names(cls) -> list[str]:
        return [entry.name for entry in fields(cls) if entry.metadata.get("table")]

    @classmethod
    def names(cls) -> list[str]:
        """Every figure and table that the topic declares."""
        return [*(figure.name for figure in (*cls.RATERS, *cls.SUMMARY)), *cls.table_names()]

    @classmethod
    def blank(cls, reason: str) -> Self:
        """The result with nothing known, all for this one reason."""
        return cls().explain(cls.names(), reason)

    def tables(self) -> dict[str, pd.DataFrame]:
        """The `table` fields. Override it where the tables' names depend on the ratings."""
        return {name: getattr(self, name) for name in self.table_names() if self.is_exported}

    def explain(self, names: Iterable[str], reason: str) -> Self:
        """A copy with this reason for each name that has none: give the most basic one first."""
        new = {name: reason for name in names if name not in self.reasons}
        return replace(self, reasons={**self.reasons, **new})

    def including(self, *parts: "Findings") -> Self:
        """A copy with the parts added. A later figure replaces an earlier; a reason does not."""
        every: tuple[Findings, ...] = (self, *parts)
        return replace(
            self,
            raters={name: v for part in every for name, v in part.raters.items()},
            summary={name: v for part in every for name, v in part.summary.items()},
            reasons={name: why for part in every[::-1] for name, why in part.reasons.items()},
            notes=tuple(note for part in every for note in part.notes),
            unconverged=tuple(name for part in every for name in part.unconverged),
        )


def unconverged(**converged: bool) -> tuple[str, ...]:
    """The names of the fits that did not converge."""
    return tuple(name for name, is_done in converged.items() if not is_done)
