"""What a source looks like and how it would be read, even where it cannot be."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raterlens.choices import Choices, ColumnRole, Layout
from raterlens.errors import InputError
from raterlens.reading.files.sources import Source, load
from raterlens.reading.keywords import with_keywords
from raterlens.reading.layouts.exports import tidied
from raterlens.reading.layouts.guessing import guess_layout
from raterlens.reading.layouts.joining import joined
from raterlens.reading.layouts.roles import guess_roles
from raterlens.reading.layouts.sheet import Sheet
from raterlens.reading.specifications.files import find_specification
from raterlens.reading.specifications.opening import open_specification
from raterlens.reading.table import Table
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
    settings = with_keywords(settings, {})
    if specification := find_specification(source, name):
        return _of_facets(open_specification(specification, settings).columns)
    choices = settings.read
    tables = load(source, name)
    table = _shown(tables, source, name, choices)
    sheet = Sheet.of(table, choices)
    try:
        whole, found = guess_layout(sheet)
        layout: Layout | None = found.name
        roles = {column.name: found.role_of(column) for column in whole.table.columns}
    except InputError:
        layout, roles = choices.layout, _likely_roles(sheet)
    roles |= {column.name: role for column, role in sheet.said.items()}
    cells = pd.DataFrame(table.cells(np.arange(min(len(table), _ROWS))))
    return Preview(cells, tuple(table.origin for table in tables), layout, roles)


def _of_facets(facets: pd.DataFrame) -> Preview:
    """A specification has no cells to show, and its facets stand for columns."""
    roles = facets["role"].replace("not used", "ignore")
    return Preview(pd.DataFrame(), (), None, dict(zip(facets["column"], roles, strict=True)))


def _shown(tables: list[Table], source: Source, name: str | None, choices: Choices) -> Table:
    with suppress(InputError):
        tables = load(source, name, choices.sheets) if choices.sheets else tables
        return joined(tables, choices)
    return tidied(max(tables, key=len))


def _likely_roles(sheet: Sheet) -> dict[str, ColumnRole]:
    named = guess_roles(sheet.free, sheet.said)
    roles: dict[str, ColumnRole] = {column.name: "ignore" for column in sheet.table.columns}
    with suppress(InputError):
        roles |= {column.name: "score" for column in sheet.scored(sheet.free)}
    return roles | {part: role.value for role, c in named.items() for part in c.names}
