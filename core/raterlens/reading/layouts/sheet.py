"""The table to be read, with what is known of its columns before anything is guessed."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import numpy as np

from raterlens.choices import Choices, ColumnRole
from raterlens.errors import QuestionError
from raterlens.reading.layouts.criteria import is_named_otherwise, sharing_grades
from raterlens.reading.layouts.exports import export_roles
from raterlens.reading.scales.scoring import Scoring
from raterlens.reading.table import Column, Table
from raterlens.reading.wording import listed

ORIGIN = "sheet or file"
"""The name of the column that is added where several sheets or files are read as one."""


@dataclass(frozen=True, eq=False)
class Sheet:
    table: Table
    choices: Choices
    said: dict[Column, ColumnRole]
    """Roles that the user states, or that a known export gives."""

    @classmethod
    def of(cls, table: Table, choices: Choices) -> Self:
        """Passes over a stated column that the table lacks: see `require_stated_columns`."""
        named = {column.name: column for column in table.columns}
        found = ((find_name(name, named), role) for name, role in choices.columns)
        stated = {named[name]: role for name, role in found if name is not None}
        known = export_roles(table).items()
        said = {c: "ignore" if role in stated.values() else role for c, role in known} | stated
        return cls(table, choices, {c: said[c] for c in table.columns if c in said})

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring.of(self.choices)

    @cached_property
    def origin(self) -> Column | None:
        return next((column for column in self.table.columns if column.name == ORIGIN), None)

    @cached_property
    def origins(self) -> list[str]:
        return [] if self.origin is None else self.origin.text.tolist()

    @cached_property
    def free(self) -> list[Column]:
        """The columns whose role is left to be guessed."""
        return [c for c in self.table.columns if c not in self.said and c is not self.origin]

    def said_to_be(self, role: str) -> list[Column]:
        return [column for column, said in self.said.items() if said == role]

    def scored(self, columns: list[Column]) -> list[Column]:
        """Those of the columns that hold numbers or grades, or are said to hold scores."""
        found = {c for c in columns if c in self.said or self._holds_scores(c)}
        if all(is_named_otherwise(column) for column in found - self.said.keys()):
            found |= set(sharing_grades([c for c in columns if c not in found]))
        return [column for column in columns if column in found]

    @cached_property
    def _holds_scores(self) -> Callable[[Column], bool]:
        def holds(column: Column) -> bool:
            # Plain numbers need no search for grades and codes, which is slow over many columns.
            plain = column.values.dtype.kind == "O" and not self.choices.scale
            if plain and column.counts[np.isfinite(column.numbers)].sum() > column.counts.sum() / 2:
                return True
            return self.scoring.holds_scores(column)

        return cache(holds)

    def without(self, taken: list[Column]) -> list[Column]:
        """The columns that may yet hold scores, in their order."""
        possible = {*self.free, *self.said_to_be("score")} - set(taken)
        parts = {name for column in taken if len(column.names) > 1 for name in column.names}
        return [c for c in self.table.columns if c in possible and c.name not in parts]

    def constant(self, text: str) -> Column:
        return Column.constant(text, len(self.table))

    def require_stated_columns(self) -> None:
        names = dict.fromkeys(column.name for column in self.table.columns)
        for name, _ in self.choices.columns:
            if name != ORIGIN and find_name(name, names) is None:
                raise QuestionError(
                    f'A role is stated for the column "{name}", which is not among '
                    f"{listed(names, 30)}.",
                    "columns",
                    names,
                )


def find_name(name: str, names: Collection[str]) -> str | None:
    """The same name, or else one that differs only in case and spacing."""
    plain = " ".join(name.split()).casefold()
    return name if name in names else next((n for n in names if n.casefold() == plain), None)
