"""What a source looks like and how it would be read, even where it cannot be."""

from dataclasses import dataclass
from typing import cast

import numpy as np
import pandas as pd

from raterlens.choices import ColumnRole, Layout
from raterlens.errors import InputError
from raterlens.reading.headers import meanings
from raterlens.reading.keywords import with_keywords
from raterlens.reading.layouts import guess_layout
from raterlens.reading.scoring import Scoring
from raterlens.reading.sources import Source, load
from raterlens.settings_file import SettingsSource

_ROWS = 20


@dataclass(frozen=True, eq=False)
class Preview:
    cells: pd.DataFrame
    """The first rows as text, under their headers."""
    sheets: tuple[str, ...]
    """Every sheet or file that has rows, whether it is read or not."""
    layout: Layout | None
    """None where it cannot be told."""
    roles: dict[str, ColumnRole]
    """Each column's role, as stated or guessed."""


def preview(
    source: Source, name: str | None = None, settings: SettingsSource | None = None
) -> Preview:
    """Raises `InputError` only if the source cannot be opened at all."""
    choices = with_keywords(settings, {}).read
    tables = load(source, name)
    table = max([t for t in tables if t.origin in choices.sheets] or tables, key=len)
    cells = pd.DataFrame(table.cells(np.arange(min(len(table), _ROWS))))
    try:
        found = guess_layout(table, choices, Scoring.of(choices))
        layout: Layout | None = found.name
        roles = {c.name: found.column_role(c) for c in table.columns}
    except InputError:
        layout = choices.layout
        roles = {
            c.name: cast("ColumnRole", str(next(iter(meanings(c.name)), "ignore")))
            for c in table.columns
        }
    roles |= {column: role for column, role in choices.columns if column in roles}
    return Preview(cells, tuple(t.origin for t in tables), layout, roles)
