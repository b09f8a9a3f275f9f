"""Ratings from whatever is a table: its cells, then its layout, then the checks."""

from collections.abc import Callable
from dataclasses import replace

from raterlens.ratings import Ratings
from raterlens.reading.assembly.assembling import assemble
from raterlens.reading.files.sources import Source, load
from raterlens.reading.layouts.guessing import guess_layout
from raterlens.reading.layouts.joining import joined
from raterlens.reading.layouts.sheet import Sheet
from raterlens.reading.table import Table
from raterlens.settings import Settings


def read_tables(
    source: Source,
    settings: Settings,
    name: str | None = None,
    key: Table | None = None,
    progress: Callable[[float, str], None] | None = None,
    is_modelled: bool = False,
) -> Ratings:
    progress = progress or (lambda *_: None)
    progress(0, "Reading the rows")
    table = joined(load(source, name, settings.read.sheets), settings.read)
    progress(1 / 3, f"Finding the layout of {len(table):,} rows")
    sheet, layout = guess_layout(Sheet.of(table, settings.read))
    progress(2 / 3, f"Checking {len(table):,} rows")
    ratings = assemble(sheet, layout, key, is_modelled)
    return replace(ratings, layout=layout.name, settings=settings)
