"""The account of every rating that is set aside."""

from collections import Counter
from dataclasses import replace
from enum import StrEnum

import numpy as np
import pandas as pd

from raterlens.choices import ORIGIN
from raterlens.errors import InputError
from raterlens.frames import blank
from raterlens.numerics.arrays import Bools, Ints
from raterlens.reading.apply.blocks import Block
from raterlens.reading.table import Column, Table
from raterlens.wording import counted, quoted


class Reason(StrEnum):
    HEADER = "the row repeats the header"
    LEFT_OUT = "the plan leaves the row out"
    NO_RESPONSE = "no response is named"
    NO_RATER = "no rater is named"
    NO_CRITERION = "no criterion is named"
    BLANK_SCORE = "the score is blank"
    MISSING_CODE = "the score is a code for missing"
    NOT_A_SCORE = "the score is a condition code or other text"
    OFF_SCALE = "the score is not on the scale"
    DUPLICATE = "an identical row is already counted"
    SUPERSEDED = "the same rater scored it again later"
    REPLACED = "the same rater has another score for it further down"


_REASONS = list(Reason)


class Ledger:
    """Ratings are numbered block after block, and the first reason given for one stands."""

    def __init__(self, table: Table, blocks: list[Block]) -> None:
        self.table = table
        self._blocks = blocks
        self._ends = np.cumsum([len(table if b.rows is None else b.rows) for b in blocks])
        self.kept: Bools = np.ones(self._ends[-1], dtype=bool)
        self._reason = np.zeros(len(self.kept), dtype=np.int8)
        self.notes = list(table.notes)
        self.unfit: dict[tuple[str, str], Counter[str]] = {}

    def set_aside(self, ratings: Bools, reason: Reason, shown: Column | None = None) -> None:
        """The note quotes the cells of `shown`."""
        if len(chosen := np.flatnonzero(ratings & self.kept)):
            self.kept[chosen], self._reason[chosen] = False, _REASONS.index(reason)
            why = f"{reason} ({quoted_cells(shown[chosen])})" if shown else reason
            self.notes.append(f"Set aside {counted(len(chosen), 'rating')} because {why}.")

    def require_some(self) -> None:
        if not self.kept.any():
            commonest = _REASONS[np.bincount(self._reason).argmax()]
            raise InputError(f"No row holds a usable rating: in most, {commonest}.")

    def rows(self, ratings: Ints | slice = slice(None)) -> Ints:
        """The row of the table that each rating came from."""
        every = np.arange(len(self.table))
        return np.concatenate([every if b.rows is None else b.rows for b in self._blocks])[ratings]

    def set_aside_rows(self, rows: Bools, reason: Reason, shown: Column | None = None) -> None:
        if rows.any():
            self.set_aside(rows[self.rows()], reason, shown and shown[self.rows()])

    def to_frame(self, in_use: set[str]) -> pd.DataFrame:
        """The `line`, `reason` and cells of each rating that was set aside.

        Only the columns `in_use` are copied, as the rest may hold names or birth dates. The sheet
        or file always is, since a line's number means nothing without it.
        """
        columns = tuple(c for c in self.table.columns if c.name in in_use or c.name == ORIGIN)
        own = ["line", "reason"]
        headings = own + [f"{c.name} (source)" if c.name in own else c.name for c in columns]
        if not len(ratings := np.flatnonzero(~self.kept)):
            return blank(*headings)
        ratings = ratings[np.argsort(self.rows(ratings), kind="stable")]
        rows = self.rows(ratings)
        reasons = pd.Index([reason.value for reason in Reason])[self._reason[ratings]]
        if len(self._blocks) > 1:
            names = pd.Index([block.roles["score"].name for block in self._blocks])
            reasons = names[np.searchsorted(self._ends, ratings, "right")] + ": " + reasons
        text = replace(self.table, columns=columns).cells(rows).values()
        return pd.DataFrame(
            dict(zip(headings, [self.table.lines[rows], reasons, *text], strict=True))
        )


def quoted_cells(column: Column) -> str:
    return quoted(sorted(set(column.compacted().text)))
